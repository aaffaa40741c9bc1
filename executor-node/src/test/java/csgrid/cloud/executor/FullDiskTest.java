package csgrid.cloud.executor;

import static csgrid.cloud.executor.TestServer.sandboxOf;
import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static csgrid.cloud.protocol.channel.NodeContract.processOf;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a node on a real 32 MiB disk, in a second JVM that alone sees the mount. */
@Tag("slow")
class FullDiskTest {
  private static final int MIB = 1 << 20;
  private static final String MOUNT =
      "mount -t tmpfs -o size=32m,nr_inodes=1000 small \"$0\" && exec \"$@\"";

  @Test
  void aFullDiskIsNamedAndTheNextCommandRuns(@TempDir Path temp) throws Exception {
    Path disk = Files.createDirectory(temp.resolve("disk"));
    Path log = temp.resolve("log");
    TestMachine.require(
        runWithSmallDisk(disk, log, "true") == 0,
        "Cannot mount a tmpfs; allow user namespaces. " + Files.readString(log));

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
        cases.inputsThatFitNoNodeFailWithTheCause();
        cases.aCommandThatFillsTheDiskGetsTheCachesSpaceAndIsToldSo();
        cases.theCacheMakesWayForInputs();
        cases.aProjectThatCannotFitIsNotFetchedButHolesTakeNoRoom(Path.of(arguments[0]));
        cases.theLargestIsEndedBeforeTheDiskIsFull();
        cases.aCommandThatFillsItsTmpIsToldSoAndItsNeighbourRunsAgain();
      }
      resize(disk, "2200m");
      try (TestServer server =
              new TestServer(Path.of(arguments[0], "large"), disk.resolve("root"));
          TestNode node = new TestNode(server, disk.resolve("large"), SandboxKind.NONE)) {
        new OnTheSmallDisk(server, node).theLargestIsEndedWhenATenthOfTheBytesIsLeft(disk);
      }
    }

    /** Given no source, mount would repeat the owner's id, which this namespace may not have. */
    private static void resize(Path disk, String size) throws Exception {
      Process mount =
          new ProcessBuilder("mount", "-o", "remount,size=" + size, "small", "" + disk).start();
      assertThat(mount.waitFor()).isZero();
    }

    /** The disk shrinks as if others had filled it, which would take 2 GiB of memory. */
    private void theLargestIsEndedWhenATenthOfTheBytesIsLeft(Path disk) throws Exception {
      String first = endlessCommand();
      String second = endlessCommand();
      Assignment large = server.assign("large", "fallocate -l 230M $TMPDIR/big && " + first);
      Assignment small = server.assign("small", "fallocate -l 5M $TMPDIR/own; " + second + "; :");
      node.begin(large);
      node.begin(small);
      eventually(() -> isRunning(first) && isRunning(second));

      resize(disk, "400m");

      assertThat(node.outcome(large).reason()).isEqualTo(Outcome.Reason.NODE_FAULT);
      assertThat(node.outcome(large).detail()).contains("nearly full", "230 MiB");
      processOf(second).orElseThrow().destroy();
      assertThat(node.outcome(small).exitCode()).isZero();
    }

    private void inputsThatFitNoNodeFailWithTheCause() throws IOException {
      Assignment next = withInput("after-inputs", 8 * MIB, "true");

      Outcome outcome = node.run(withInput("huge", 40 * MIB, "true"));

      assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
      assertThat(outcome.detail())
          .contains("do not fit on a node", "room for 3")
          .doesNotContain("tried");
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

    private void aProjectThatCannotFitIsNotFetchedButHolesTakeNoRoom(Path temp) throws IOException {
      Path project = Files.createDirectory(temp.resolve("project"));
      try (RandomAccessFile sparse = new RandomAccessFile(project + "/input", "rw")) {
        sparse.setLength(100 * MIB);
      }
      succeeds(server.assignProject("sparse", project, "true"));
      byte[] bytes = new byte[40 * MIB];
      new Random(1).nextBytes(bytes);
      Files.write(project.resolve("input"), bytes);
      Assignment huge = server.assignProject("huge", project, "true");
      AtomicInteger requests = new AtomicInteger();
      server.files.beforeEachRequest((operation, name) -> requests.incrementAndGet());

      Outcome outcome = node.run(huge);

      assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
      assertThat(outcome.detail()).contains("do not fit on a node");
      assertThat(requests).hasValueLessThan(5);
    }

    /** By its count of files, since so few bytes are not watched. */
    private void theLargestIsEndedBeforeTheDiskIsFull() throws IOException {
      String endless = endlessCommand();
      Assignment neighbour = server.assign("spared", endless + "; echo whole >out");
      node.begin(neighbour);
      eventually(() -> isRunning(endless));
      String many =
          "cd $TMPDIR; while [ $(stat -fc %d .) -gt 60 ]; do i=x$i; touch $(seq -f $i%g 20); done;"
              + " exec sleep 600";

      Outcome outcome = node.run(server.assign("many", many));

      assertThat(outcome.exitCode()).isEqualTo(137);
      assertThat(outcome.detail()).containsPattern("nearly full.*: \\d{3} files");
      processOf(endless).orElseThrow().destroy();
      assertThat(node.outcome(neighbour).exitCode()).isZero();
      assertThat(node.outcome(neighbour).detail()).doesNotContain("disk");
      eventually(() -> node.work.scratch().toFile().list().length == 0);
    }

    private void aCommandThatFillsItsTmpIsToldSoAndItsNeighbourRunsAgain() throws IOException {
      String endless = endlessCommand();
      Assignment neighbour = server.assign("neighbour", endless + "; true");
      node.begin(neighbour);
      eventually(() -> isRunning(endless));
      String fill = "cat /dev/zero >>$TMPDIR/big";
      String filler =
          "while %s; [ $(wc -c <$TMPDIR/big) -lt %d ]; do :; done; %1$s".formatted(fill, 30 * MIB);

      Outcome outcome = node.run(server.assign("filler", filler));

      assertThat(outcome.detail()).containsPattern("disk was full.*temporary files took 3\\d MiB");
      assertThat(node.work.scratch().toFile().getUsableSpace()).isGreaterThan(30L * MIB);
      processOf(endless).orElseThrow().destroy();
      assertThat(node.outcome(neighbour).reason()).isEqualTo(Outcome.Reason.NODE_FAULT);
      assertThat(node.outcome(neighbour).exitCode()).isNull();
      assertThat(node.outcome(neighbour).detail())
          .contains("disk was full")
          .doesNotContain("temporary");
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
