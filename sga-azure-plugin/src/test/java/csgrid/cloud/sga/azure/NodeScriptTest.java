package csgrid.cloud.sga.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import csgrid.cloud.azure.AzureAccess;
import csgrid.cloud.azure.blob.BlobObjectStore;
import csgrid.cloud.core.cloud.boot.ExecutorFiles;
import csgrid.cloud.core.cloud.boot.NodeProperties;
import csgrid.cloud.core.cloud.machine.MachineListener;
import csgrid.cloud.core.pools.PoolSettings;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Collector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs deploy/node/sga-node against the local cloud's metadata service, storage and VM API. */
@Tag("slow")
class NodeScriptTest {
  private static LocalCloud cloud;
  private static Settings settings;
  private static AzureAccess access;
  private static BlobContainerClient container;
  private static BlobObjectStore files;

  @TempDir Path machine;
  @TempDir Path distribution;
  private ExecutorFiles executor;
  private final Map<String, String> node = new TreeMap<>();

  @BeforeAll
  static void startCloud(@TempDir Path folder) throws IOException {
    cloud = LocalCloud.builder(folder).tokenCredential("managed_identity").start();
    Properties properties = cloud.settings();
    properties.put("sga_storage_retention", "1ms");
    settings = new Settings(properties);
    access = new AzureAccess(settings);
    container = access.blobService().buildClient().createBlobContainer(access.filesContainer());
    files = new BlobObjectStore(container);
  }

  @AfterAll
  static void stopCloud() {
    access.close();
    cloud.close();
  }

  @BeforeEach
  void storeAnExecutorOfItsOwn() throws Exception {
    assumeTrue(
        System.getenv("CI") != null
            || new ProcessBuilder("sh", "-c", "command -v curl").start().waitFor() == 0,
        "It needs curl");
    Files.createDirectories(distribution.resolve("lib/executor"));
    Files.createDirectory(distribution.resolve("bin"));
    for (String name : new String[] {"bin/sga-executor", "lib/java.sh", "lib/executor/a.jar"}) {
      Files.writeString(distribution.resolve(name), distribution + name);
    }
    executor = ExecutorFiles.in(distribution);
    executor.storeIn(files);
    cloud.settings().forEach((key, value) -> node.put(key.toString(), value.toString()));
  }

  @Test
  void fetchesTheExecutorAfterACollectionAndMendsItsOwnCopy() throws Exception {
    String unused = "v1/content/" + "0".repeat(64);
    files.putIfAbsent(unused, new byte[1]);
    BlobObjectStore results =
        new BlobObjectStore(
            container.getServiceClient().createBlobContainer(access.resultsContainer()));
    Collector collector =
        new Collector(files, results, access.filesContainer(), CollectionRules.read(settings));
    await()
        .until(() -> collector.collect(false).problems().isEmpty() && files.head(unused).isEmpty());
    Path jar = machine.resolve("executor/lib/executor/a.jar");

    assertThat(run("fetch", 0)).contains("fetched executor " + executor.hash());
    assertThat(machine.resolve("executor/bin/sga-executor")).isExecutable();
    assertThat(run("fetch", 0)).isEmpty();

    Files.writeString(jar, "cut short");
    run("fetch", 0);
    assertThat(jar).hasSameBinaryContentAs(distribution.resolve("lib/executor/a.jar"));
  }

  @Test
  void refusesAnAlteredFileOrList() throws Exception {
    String firstFile = blob(executor.hash()).downloadContent().toString().substring(0, 64);
    blob(firstFile).upload(BinaryData.fromString("altered"), true);
    assertThat(run("fetch", 1)).contains("a file of the executor does not match its hash");

    blob(executor.hash()).upload(BinaryData.fromString(firstFile + "  ../stray\n"), true);
    assertThat(run("fetch", 1)).contains("the executor's list does not match its hash");

    assertThat(machine.resolve("executor")).doesNotExist();
    assertThat(machine.resolve("stray")).doesNotExist();
  }

  @Test
  void aMissingFileIsStoredAgainAtTheNextStart() throws Exception {
    blob(blob(executor.hash()).downloadContent().toString().substring(0, 64)).delete();
    assertThat(run("fetch", 1)).contains("404", "restart the SGA");

    executor.storeIn(files);
    run("fetch", 0);
  }

  @Test
  void namesTheSettingsOfAnIdentityThatIsRefused() throws Exception {
    node.put("azure_client_id", "stranger");

    assertThat(run("fetch", 1)).contains("gave no token", "azure_node_client_id");
  }

  @Test
  void theGuardDeletesAMachineThatNeverStartsEvenIfAzureRefusesAtFirst() throws Exception {
    MachineSettings place = MachineSettings.read(settings, access.credentialKind());
    AzurePools.complete(settings);
    cloud.machineFaults().neverBootNextMachine();
    new AzureMachines(
            place,
            new MachineTemplate(place, "owner", new NodeProperties(Map.of(), name -> Map.of())),
            access.httpClient(),
            access.tokenCredential(settings, place.credential()).get(),
            MachineListener.NONE)
        .create("vm", PoolSettings.read(settings, 1).pools().get(0), "")
        .join();
    assertThat(cloud.machines()).containsExactly("vm");
    Files.writeString(machine.resolve("guard.seconds"), "1 3600 1\n");
    cloud.machineFaults().refuseNextDelete("OperationNotAllowed");
    Path log = machine.resolve("log");

    Process guard = script("guard").redirectOutput(log.toFile()).start();
    try {
      await().atMost(Duration.ofMinutes(2)).until(() -> cloud.machines().isEmpty());
    } finally {
      guard.destroyForcibly().waitFor();
    }

    assertThat(log).content().contains("this VM is being deleted", "409").doesNotContain("eyJ");
  }

  @Test
  void aStartUnloadsUbuntusProfileForBubblewrap() throws Exception {
    Path profile =
        Files.createFile(
            Files.createDirectory(machine.resolve("apparmor.d")).resolve("bwrap-userns-restrict"));
    Path stubs = Files.createDirectory(machine.resolve("stubs"));
    for (String program : List.of("apt-get", "apparmor_parser")) {
      Path stub =
          Files.writeString(stubs.resolve(program), "#!/bin/sh\necho \"${0##*/} $*\" >>calls\n");
      assertThat(stub.toFile().setExecutable(true)).isTrue();
    }
    node.put("azure_client_id", "stranger");
    run("start", 1);
    assertThat(machine.resolve("calls")).content().contains("apparmor_parser --remove " + profile);
  }

  private static BlobClient blob(String hash) {
    return container.getBlobClient("v1/executors/" + hash);
  }

  private String run(String action, int exitCode) throws Exception {
    Process script = script(action).start();
    String output = new String(script.getInputStream().readAllBytes(), UTF_8);
    assertThat(script.waitFor()).as(output).isEqualTo(exitCode);
    assertThat(output).as("the start of a token").doesNotContain("eyJ");
    return output;
  }

  private ProcessBuilder script(String action) throws IOException {
    Files.writeString(
        machine.resolve("node.properties"), new NodeProperties(node, name -> Map.of()).of("vm"));
    Files.writeString(machine.resolve("executor.sha256"), executor.hash() + "\n");
    Files.writeString(
        machine.resolve("cloud.sh"), Files.readString(Path.of("../deploy/node/azure.sh")));
    ProcessBuilder builder = new ProcessBuilder("../deploy/node/sga-node", action);
    for (String kind : new String[] {"CONFIGURATION", "STATE", "RUNTIME"}) {
      builder.environment().put(kind + "_DIRECTORY", machine.toString());
    }
    builder.environment().put("PATH", machine.resolve("stubs") + ":" + System.getenv("PATH"));
    return builder.redirectErrorStream(true);
  }
}
