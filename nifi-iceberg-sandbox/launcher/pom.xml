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

  <artifactId>nifi-iceberg-sandbox-launcher</artifactId>
  <description>Runs a server in a JVM of its own</description>

  <properties>
    <!-- Tether runs inside each server's JVM, which may be as old as NiFi allows. -->
    <maven.compiler.release>8</maven.compiler.release>
  </properties>
</project>
