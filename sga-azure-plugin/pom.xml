<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>csgrid.cloud</groupId>
    <artifactId>csgrid-cloud</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sga-azure-plugin</artifactId>
  <description>The SGA that runs commands on Azure virtual machines</description>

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
      <artifactId>sga-core</artifactId>
    </dependency>
    <dependency>
      <groupId>csgrid.cloud</groupId>
      <artifactId>azure-connector</artifactId>
    </dependency>
    <dependency>
      <groupId>com.azure.resourcemanager</groupId>
      <artifactId>azure-resourcemanager-compute</artifactId>
      <!-- Only the fluent API needs these, and the plugin calls the inner client. -->
      <exclusions>
        <exclusion>
          <groupId>com.azure.resourcemanager</groupId>
          <artifactId>azure-resourcemanager-authorization</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.azure.resourcemanager</groupId>
          <artifactId>azure-resourcemanager-msi</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.azure.resourcemanager</groupId>
          <artifactId>azure-resourcemanager-network</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.azure.resourcemanager</groupId>
          <artifactId>azure-resourcemanager-storage</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>plugin</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <ant antfile="${project.root}/distribution/packaging.xml" target="plugin" inheritRefs="true"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
