package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csgrid.cloud.local.EmulatedCloud;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.mock.MockServer;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** The packaged plugins in a host that has Jackson 2.4, slf4j 1.6 and Netty 4.0. */
class OldHostIT {
  private static final Path DIST = Path.of(System.getProperty("sga.dist"));
  private static final String MAIN = "csgrid.cloud.system.oldhost.OldHost";

  /** One class from each jar that a host needs. */
  private static final List<String> HOST_CLASSES =
      List.of(
          MAIN,
          MockServer.class.getName(),
          ISGADaemon.class.getName(),
          "csgrid.cloud.files.disk.PrivateFiles",
          "csgrid.cloud.host.PluginContainer",
          "csgrid.cloud.mock.corba.Unreachable",
          "csgrid.cloud.settings.Settings",
          "org.apache.commons.io.IOUtils",
          "org.omg.CORBA.IntHolder",
          "org.java.plugin.PluginManager",
          "org.apache.commons.logging.Log");

  @TempDir static Path folder;
  @AutoClose private static EmulatedCloud azure;

  @BeforeAll
  static void startAzure() throws IOException {
    azure = start("azure");
  }

  @Test
  @EnabledIf(Prerequisites.MOTO)
  void runsAndUnloadsOnJava8() throws Exception {
    String home = System.getenv().getOrDefault("JAVA8_HOME", "");
    String advice = "Set JAVA8_HOME to a Java 8 runtime to test the plugins on it";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(home).as(advice).isNotEmpty();
    }
    if (home.isEmpty()) {
      System.err.println("Skipping the Java 8 host. " + advice);
    }
    assumeTrue(!home.isEmpty(), advice);

    // The hosts spend most of their time waiting for threads to end, so they run side by side.
    try (Launched onAzure = launch(home, "azure", azure.settingsFile());
        LocalFogbow fogbow = LocalFogbow.builder(folder.resolve("fogbow")).start();
        Launched onFogbow = launch(home, "fogbow", fogbow.settingsFile());
        EmulatedCloud aws = start("aws");
        Launched onAws = launch(home, "aws", aws.settingsFile())) {
      for (Launched host : List.of(onAzure, onFogbow, onAws)) {
        assertTwoCleanCycles(host, "1.8");
      }
      assertThat(azure.machines()).isEmpty();
      assertThat(fogbow.orders()).isEmpty();
      assertThat(aws.machines()).isEmpty();
    }
  }

  @Test
  void runsAndUnloadsOnThisJava() throws Exception {
    try (Launched host = launch(System.getProperty("java.home"), "azure", azure.settingsFile())) {
      assertTwoCleanCycles(host, System.getProperty("java.specification.version"));
    }
    assertThat(azure.machines()).isEmpty();
  }

  private static EmulatedCloud start(String cloud) throws IOException {
    return EmulatedCloud.start(cloud, folder.resolve(cloud), DIST.resolve("bin/sga-executor"));
  }

  private static Launched launch(String javaHome, String connector, Path settings)
      throws Exception {
    String classPath = classPath();
    return Launched.start(
        folder,
        temporary ->
            new ProcessBuilder(
                Path.of(javaHome, "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                classPath,
                MAIN,
                DIST.resolve("plugins").toString(),
                settings.toString(),
                temporary.resolveSibling("server").toString(),
                connector));
  }

  private static void assertTwoCleanCycles(Launched host, String version) throws Exception {
    host.assertExits(0);
    assertThat(host.out().lines())
        .containsExactly(
            "java " + version,
            "library jackson-databind-2.4.6.jar",
            "library slf4j-api-1.6.1.jar",
            "library netty-all-4.0.27.Final.jar",
            "cycle 1 output HELLO 1",
            "cycle 1 threads []",
            "cycle 1 files []",
            "cycle 2 output HELLO 2",
            "cycle 2 threads []",
            "cycle 2 files []");
    assertThat(host.err()).as("what the plugins wrote on the host's console").isEmpty();
  }

  private static String classPath() throws Exception {
    List<String> entries = new ArrayList<>(List.of(System.getProperty("sga.old.libs") + "/*"));
    for (String name : HOST_CLASSES) {
      URL source = Class.forName(name).getProtectionDomain().getCodeSource().getLocation();
      entries.add(Path.of(source.toURI()).toString());
    }
    return String.join(File.pathSeparator, entries);
  }
}
