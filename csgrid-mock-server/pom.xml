<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>csgrid.cloud</groupId>
    <artifactId>csgrid-cloud</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>csgrid-mock-server</artifactId>
  <description>A JPF host that acts as CSGrid does, and the sga command</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>sga-plugin-api</artifactId>
    </dependency>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>local-cloud</artifactId>
    </dependency>
    <dependency>
      <groupId>net.sf.jpf</groupId>
      <artifactId>jpf</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>
</project>
