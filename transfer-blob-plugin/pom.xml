<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>csgrid.cloud</groupId>
    <artifactId>csgrid-cloud</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>transfer-blob-plugin</artifactId>
  <description>CSGrid's transfer mechanism on Blob Storage</description>

  <dependencies>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>sga-plugin-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>plugin-loader</artifactId>
    </dependency>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>azure-connector</artifactId>
    </dependency>
  </dependencies>
</project>
