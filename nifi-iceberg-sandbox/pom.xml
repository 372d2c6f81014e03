<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.icefloe</groupId>
    <artifactId>nifi-iceberg</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>nifi-iceberg-sandbox</artifactId>
  <packaging>pom</packaging>
  <description>Real servers, the demo and end-to-end tests. Never shipped.</description>

  <!-- The servers' libraries clash with each other and with ours, so each has a module, and with
       it a class path, of its own. -->
  <modules>
    <module>launcher</module>
    <module>metastore</module>
    <module>record-nar</module>
    <module>nifi</module>
    <module>rest</module>
    <module>s3</module>
    <module>suite</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.install.skip>true</maven.install.skip>
    <!-- The sandbox runs this release of the framework under the API of nifi.version. -->
    <nifi.framework.version>1.18.0</nifi.framework.version>
    <postgresql.version>42.7.15</postgresql.version>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <!-- A module that names this plugin leaves its class path in target/classpath.txt. -->
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <id>class-path</id>
              <phase>package</phase>
              <goals>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <excludeTypes>pom</excludeTypes>
                <outputFile>${project.build.directory}/classpath.txt</outputFile>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <!-- Servers that only the slow suites need, and that the demo should not have to download. -->
  <profiles>
    <profile>
      <id>full</id>
      <modules>
        <module>debezium</module>
        <module>flink</module>
        <module>hdfs</module>
        <module>jdbc-nar</module>
        <module>kms</module>
        <module>spark</module>
        <module>spark4</module>
      </modules>
    </profile>
    <profile>
      <id>runtimes</id>
      <modules>
        <module>hdfs</module>
        <module>nifi2</module>
        <module>zookeeper</module>
      </modules>
    </profile>
    <profile>
      <id>alluxio</id>
      <modules>
        <module>alluxio</module>
      </modules>
    </profile>
    <profile>
      <id>hive</id>
      <modules>
        <module>hive</module>
      </modules>
    </profile>
  </profiles>
</project>
