<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.icefloe</groupId>
    <artifactId>nifi-iceberg-sandbox</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>nifi-iceberg-sandbox-nifi2</artifactId>
  <packaging>pom</packaging>
  <description>A NiFi 2 installation in target/nifi, put together from its published parts</description>

  <properties>
    <nifi.framework.version>2.3.0</nifi.framework.version>
    <slf4j.version>2.0.17</slf4j.version>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>lib</id>
            <phase>package</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/nifi/lib</outputDirectory>
              <artifactItems>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-api</artifactId><version>2.0.0</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-framework-api</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-server-api</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-runtime</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-nar-utils</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-properties</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-property-utils</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-stateless-api</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-python-framework-api</artifactId><version>${nifi.framework.version}</version></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-framework-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-server-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-jetty-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-provenance-repository-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-standard-services-api-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-standard-shared-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>org.apache.nifi</groupId><artifactId>nifi-record-serialization-services-nar</artifactId><version>${nifi.framework.version}</version><type>nar</type></artifactItem>
                <artifactItem><groupId>ch.qos.logback</groupId><artifactId>logback-core</artifactId><version>1.5.17</version></artifactItem>
                <artifactItem><groupId>ch.qos.logback</groupId><artifactId>logback-classic</artifactId><version>1.5.17</version></artifactItem>
                <artifactItem><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>${slf4j.version}</version></artifactItem>
                <artifactItem><groupId>org.slf4j</groupId><artifactId>jcl-over-slf4j</artifactId><version>${slf4j.version}</version></artifactItem>
                <artifactItem><groupId>org.slf4j</groupId><artifactId>jul-to-slf4j</artifactId><version>${slf4j.version}</version></artifactItem>
                <artifactItem><groupId>org.slf4j</groupId><artifactId>log4j-over-slf4j</artifactId><version>${slf4j.version}</version></artifactItem>
              </artifactItems>
            </configuration>
          </execution>
          <execution>
            <id>conf-and-bootstrap</id>
            <phase>package</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.nifi</groupId>
                  <artifactId>nifi-resources</artifactId>
                  <version>1.28.1</version>
                  <type>zip</type>
                  <classifier>resources</classifier>
                  <includes>conf/*</includes>
                  <outputDirectory>${project.build.directory}/nifi</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.nifi</groupId>
                  <artifactId>nifi-framework-nar</artifactId>
                  <version>${nifi.framework.version}</version>
                  <type>nar</type>
                  <includes>**/nifi-properties-loader-*,**/nifi-property-protection-*,**/commons-lang3-*</includes>
                  <fileMappers>
                    <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.FlattenFileMapper"/>
                  </fileMappers>
                  <outputDirectory>${project.build.directory}/nifi/lib/bootstrap</outputDirectory>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
