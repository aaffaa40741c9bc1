package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.sandboxOf;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a node on a real 32 MiB disk, in a second JVM that alone sees the mount. */
class FullDiskTest {
  private static final int MIB = 1 << 20;
  private static final String MOUNT = "mount -t tmpfs -o size=32m small \"$0\" && exec \"$@\"";

  @Test
  void aFullDiskIsNamedAndTheNextCommandRuns(@TempDir Path temp) throws Exception {
    Path disk = Files.createDirectory(temp.resolve("disk"));
    Path log = temp.resolve("log");
    if (runWithSmallDisk(disk, log, "true") != 0) {
      String reason = "Cannot mount a tmpfs; allow user namespaces. " + Files.readString(log);
      assertThat(System.getenv("CI")).as(reason).isNotEqualTo("true");
      assumeTrue(false, reason);
    }

    int code =
        runWithSmallDisk(
            disk,
            log,
            Path.of(System.getProperty("java.home"), "bin/java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            OnTheSmallDisk.class.getName(),
            temp.toString(),
            disk.toString());

    assertThat(code).as(Files.readString(log)).isZero();
  }

  private static int runWithSmallDisk(Path disk, Path log, String... command) throws Exception {
    List<String> line =
        new ArrayList<>(
            List.of("env", "unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "" + disk));
    line.addAll(List.of(command));
    Process process =
        new ProcessBuilder(line).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor(2, MINUTES)).isTrue();
      return process.exitValue();
    } finally {
      process.destroyForcibly();
    }
  }

  record OnTheSmallDisk(TestServer server, TestNode node) {
    public static void main(String[] arguments) throws Exception {
      Path disk = Path.of(arguments[1]);
      try (TestServer server = new TestServer(Path.of(arguments[0]), disk.resolve("root"));
          TestNode node =
              new TestNode(
                  server,
                  disk.resolve("work"),
                  SandboxKind.NONE,
                  Map.of("sga_cache_1_size", "1G"))) {
        OnTheSmallDisk cases = new OnTheSmallDisk(server, node);
        cases.inputsThatDoNotFitAreTheNodesFault();
        cases.aCommandThatFillsTheDiskGetsTheCachesSpaceAndIsToldSo();
        cases.theCacheMakesWayForInputs();
      }
    }

    private void inputsThatDoNotFitAreTheNodesFault() throws IOException {
      Assignment next = withInput("after-inputs", 8 * MIB, "true");

      Outcome outcome = node.run(withInput("huge", 40 * MIB, "true"));

      assertThat(outcome.reason()).isEqualTo(Outcome.Reason.NODE_FAULT);
      assertThat(outcome.detail()).contains("disk is full", "huge/input").doesNotContain("tried");
      succeeds(next);
    }

    private void aCommandThatFillsTheDiskGetsTheCachesSpaceAndIsToldSo() throws IOException {
      Assignment next = withInput("after-filler", 8 * MIB, "echo ran > out");
      assertThat(node.cache.summary().bytes()).isPositive();
      awaitCleanUp();
      // A file's space is freed a moment after its name is gone, so the size is what tells.
      String filler =
          "while cat /dev/zero >> big; [ $(wc -c < big) -lt %d ]; do :; done; cat /dev/zero >> big"
              .formatted(30 * MIB);

      Outcome outcome = node.run(server.assign("filler", filler));

      assertThat(outcome.exitCode()).isEqualTo(1);
      assertThat(outcome.detail()).contains("disk was full");
      succeeds(next);
    }

    private void theCacheMakesWayForInputs() throws IOException {
      assertThat(node.cache.summary().bytes()).isGreaterThanOrEqualTo(4 * MIB);
      awaitCleanUp();
      succeeds(withInput("large", 29 * MIB, "true"));
    }

    private void awaitCleanUp() {
      eventually(() -> server.onNode(sandboxOf("")).toFile().list().length == 0);
    }

    private Assignment withInput(String command, int size, String line) throws IOException {
      server.putRandom(sandboxOf(command).resolve("input"), size, command.hashCode());
      return server.assign(command, line);
    }

    private void succeeds(Assignment assignment) throws IOException {
      Outcome outcome = node.run(assignment);
      assertThat(outcome.exitCode()).as(outcome.detail()).isZero();
    }
  }
}
