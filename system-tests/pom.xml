<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>csgrid.cloud</groupId>
    <artifactId>csgrid-cloud</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>system-tests</artifactId>
  <description>End-to-end tests and benchmarks on the packaged jars</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>csgrid-mock-server</artifactId>
    </dependency>
  </dependencies>
</project>
