<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.icefloe</groupId>
    <artifactId>nifi-iceberg-nar-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../config/nar/pom.xml</relativePath>
  </parent>

  <artifactId>nifi-iceberg-latest-nar</artifactId>
  <packaging>nar</packaging>
  <description>The bundle on current Iceberg, for NiFi on Java 17 or later</description>

  <dependencies>
    <dependency>
      <groupId>io.icefloe</groupId>
      <artifactId>nifi-iceberg-latest</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>../nifi-iceberg-nar/src/test/java</testSourceDirectory>
    <plugins>
      <plugin>
        <groupId>org.apache.nifi</groupId>
        <artifactId>nifi-nar-maven-plugin</artifactId>
        <!-- NiFi moves a flow between two bundles only if they differ in nothing but their version. -->
        <configuration>
          <narId>nifi-iceberg-nar</narId>
          <narVersion>${project.version}-iceberg-${iceberg.latest.version}</narVersion>
          <excludeTypes>pom,nar</excludeTypes>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>license-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
