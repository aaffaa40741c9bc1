<?xml version="1.0" encoding="UTF-8"?>
<!-- Packaging steps that the plugins, the executor and the distribution call from their POMs. -->
<project name="packaging">
  <property name="staged" location="${project.build.directory}/lib"/>
  <property name="own.jar" location="${project.build.directory}/${project.artifactId}-${project.version}.jar"/>

  <!-- Copies a module's run-time class path to target/lib, and nothing else stays there. -->
  <target name="libraries">
    <fail message="${own.jar} has not been built">
      <condition>
        <and>
          <equals arg1="${project.packaging}" arg2="jar"/>
          <not>
            <available file="${own.jar}"/>
          </not>
        </and>
      </condition>
    </fail>
    <sync todir="${staged}" granularity="0">
      <mappedresources>
        <restrict>
          <resources>
            <path refid="maven.runtime.classpath"/>
            <file file="${own.jar}"/>
          </resources>
          <type type="file" xmlns="antlib:org.apache.tools.ant.types.resources.selectors"/>
          <!-- The SDK falls back on the JDK's TLS and sockets. JNA serves desktop sign-in only. -->
          <none xmlns="antlib:org.apache.tools.ant.types.resources.selectors">
            <name name="*netty-tcnative-*.jar"/>
            <name name="*netty-resolver-dns-*-macos-*.jar"/>
            <name name="*netty-transport-*-epoll-*.jar"/>
            <name name="*netty-transport-*-kqueue-*.jar"/>
            <name name="*jna-*.jar"/>
            <name name="*msal4j-persistence-extension-*.jar"/>
            <name name="*plugin-loader-*.jar"/>
          </none>
        </restrict>
        <flattenmapper/>
      </mappedresources>
    </sync>
  </target>

  <!-- Builds target/plugin/NAME.jar. Only the entry classes and their loader face the host. -->
  <target name="plugin" depends="libraries">
    <property name="plugin" location="${project.build.directory}/plugin"/>
    <delete dir="${plugin}"/>
    <copy file="src/main/jpf/plugin.xml" todir="${plugin}" encoding="UTF-8">
      <filterset>
        <filter token="version" value="${project.version}"/>
      </filterset>
    </copy>
    <pathconvert property="index" pathsep="&#10;">
      <sort>
        <fileset dir="${staged}"/>
      </sort>
      <flattenmapper/>
    </pathconvert>
    <echo file="${plugin}/lib/index.txt" message="${index}" encoding="UTF-8"/>
    <!-- The nested jars are compressed already. -->
    <jar destfile="${plugin}/${project.artifactId}.jar" compress="false">
      <fileset dir="${plugin}" includes="plugin.xml lib/index.txt"/>
      <fileset dir="${project.build.outputDirectory}" includes="csgrid/cloud/entry/**"/>
      <zipfileset src="${csgrid.cloud:plugin-loader:jar}" includes="csgrid/**"/>
      <zipfileset dir="${staged}" prefix="lib"/>
      <metainf file="${project.root}/LICENSE"/>
    </jar>
  </target>

  <!-- Fills dist/. The stamp comes last and bears the build's start, for ./sga to compare with. -->
  <target name="dist" depends="libraries">
    <property name="dist" location="${project.root}/dist"/>
    <delete file="${dist}/.built"/>
    <sync todir="${dist}" granularity="0">
      <fileset dir="src/main"/>
      <fileset file="${project.root}/LICENSE"/>
      <mappedresources>
        <fileset dir="${staged}"/>
        <globmapper from="*" to="lib/sga/*"/>
      </mappedresources>
      <mappedresources>
        <fileset dir="${project.root}/executor-node/target/lib"/>
        <globmapper from="*" to="lib/executor/*"/>
      </mappedresources>
      <mappedresources>
        <fileset dir="${project.root}/simulator/target/lib"/>
        <globmapper from="*" to="lib/simulator/*"/>
      </mappedresources>
      <mappedresources>
        <fileset dir="${project.root}" includes="*-plugin/target/plugin/*-plugin.jar"/>
        <chainedmapper>
          <flattenmapper/>
          <globmapper from="*" to="plugins/*"/>
        </chainedmapper>
      </mappedresources>
    </sync>
    <chmod dir="${dist}/bin" includes="*" perm="755"/>
    <touch file="${dist}/.built" datetime="${build.started}" pattern="${maven.build.timestamp.format}"/>
  </target>
</project>
