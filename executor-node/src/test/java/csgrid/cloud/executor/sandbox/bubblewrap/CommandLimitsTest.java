package csgrid.cloud.executor.sandbox.bubblewrap;

import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.assign;
import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.executor.TestMachine;
import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.process.CommandGroups;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.channel.NodeContract;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.protocol.view.BusyboxImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each command has to itself: a user, cores, disk, devices and secrets. */
@Tag("slow")
class CommandLimitsTest {
  private static final String WAIT = "; : >ready; exec sleep 600";

  @TempDir static Path temp;
  private static TestSandbox sandbox;

  @BeforeAll
  static void openSandbox() throws Exception {
    TestMachine.requireFullSandbox();
    for (String name : List.of("gpu0", "gpu1", "gpu1-control", "libstand-in.so.1")) {
      Files.writeString(temp.resolve(name), name + "\n");
    }
    sandbox =
        new TestSandbox(
            temp.resolve("work"),
            "sga_devices",
            "gpus = T/gpu0, T/gpu1+T/gpu1-control".replace("T", temp.toString()),
            "sga_driver_files",
            temp + "/libstand-in.so.1");
  }

  /** JUnit would warn of each link in the sandboxes' copies of /etc. */
  @AfterAll
  static void removeWork() throws IOException {
    for (Path folder : FileTrees.list(temp)) {
      FileTrees.delete(folder);
    }
  }

  @Test
  void commandsThatRunTogetherHaveAUserEach() throws Exception {
    try (TestSandbox.Run first = sandbox.prepare(shell("id -u >id" + WAIT))) {
      first.startAndAwaitReady();
      String own = Files.readString(first.files.resolve("id"));

      assertThat(sandbox.output(shell("id -u"))).isNotEqualTo(own).isNotEqualTo("0\n");
      assertThat(Files.getAttribute(first.files.resolve("id"), "unix:uid"))
          .hasToString(own.strip());
    }
  }

  @Test
  void aNetworkGoesToTheNextCommandOnlyIfItWasNeverUsed() throws Exception {
    TestSandbox own = new TestSandbox(temp.resolve("networks"));
    String look = "readlink /proc/self/ns/net";
    String untouched = own.output(shell(look));
    assertThat(own.output(shell(look))).isEqualTo(untouched);
    try (TestSandbox.Run first = own.prepare(shell(look + " >network" + WAIT))) {
      first.startAndAwaitReady();
      assertThat(own.output(shell(look)))
          .isNotEqualTo(Files.readString(first.files.resolve("network")));
    }

    String packets = "awk '/lo:/ { print $3 }' /proc/net/dev";
    assertThat(own.output(shell("bash -c 'echo >/dev/udp/127.0.0.1/9'; " + packets)))
        .isNotEqualTo("0\n");
    for (int spare = 0; spare < 2; spare++) {
      assertThat(own.output(shell(packets))).isEqualTo("0\n");
    }
  }

  @Test
  void theAdministratorMayNameOneUserForAll() throws Exception {
    TestSandbox named = new TestSandbox(temp.resolve("named"), "sga_command_user", "nobody");

    assertThat(named.output(shell("id -un; id -u"))).isEqualTo("nobody\n65534\n");
  }

  @Test
  void aGroupThatIsUsedAgainCountsOnlyItsNewCommand() throws Exception {
    CommandGroups groups = CommandGroups.open();
    Cgroup.Limits limits = new Cgroup.Limits(1 << 30, 100, 1);
    Cgroup group = groups.create(limits);
    try (TestSandbox.Run heavy = sandbox.prepare(shell("head -c 40M /dev/zero | tail | wc -c"))) {
      Job job = heavy.job;
      heavy.job =
          new Job(job.attemptKey(), job.task(), job.scratch(), job.bounds(), group, Map.of());
      heavy.output();
      assertThat(heavy.start().usage().memoryKb()).isGreaterThan(40_000);
      if (!groups.keep(heavy.start(), limits)) {
        CommandGroups.remove(group);
      }
    }

    Cgroup next = groups.create(limits);
    Cgroup.Account fresh = next.account();
    CommandGroups.remove(next);

    assertThat(fresh.peakKb()).isLessThan(4000);
    assertThat(fresh.userMillis() + fresh.systemMillis()).isZero();
  }

  @Test
  void coresSetTheWeightAndTheThreadCounts() throws Exception {
    String line = "echo $SGA_CORES $OMP_NUM_THREADS $MKL_NUM_THREADS";
    try (TestSandbox.Run three =
            sandbox.prepare(assign(shell(line).putEnvironment("MKL_NUM_THREADS", "1")).cores(3));
        TestSandbox.Run one = sandbox.prepare(assign(shell("true")).cores(1))) {
      assertThat(three.output()).isEqualTo("3 3 1\n");
      assertThat(weight(three.group)).isEqualTo(3 * weight(one.group));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "head -c 3M /dev/zero >big",
        "head -c 3M /dev/zero >/tmp/big; exec sleep 600",
        "exec 3>big; rm big; head -c 3M /dev/zero >&3; exec sleep 600"
      })
  void aCommandIsEndedAtItsDiskLimit(String line) throws Exception {
    try (TestSandbox.Run run = sandbox.prepare(assign(shell(line)).diskLimitMb(2))) {
      ExitRecord exit = run.exit();

      assertThat(exit.exitCode()).hasValue(137);
      assertThat(exit.remark()).contains("limit of 2 MiB of disk");
    }
  }

  @Test
  void inputsAndHolesTakeNothingOfThatLimit() throws Exception {
    try (TestSandbox.Run run =
        sandbox.prepare(assign(shell("truncate -s 1G holes; echo x >out")).diskLimitMb(2))) {
      Files.write(run.files.resolve("input"), new byte[3 << 20]);

      assertThat(run.exit().exitCode()).hasValue(0);
    }
  }

  @Test
  void aCommandMayHaveMoreWordsThanBubblewrapTakes() throws Exception {
    ImmutableTask.Builder task = shell("echo $# \"$0\" \"${10000}\"").addArgv("it's\n$x");

    assertThat(sandbox.output(task.addAllArgv(Collections.nCopies(10_000, "a *"))))
        .isEqualTo("10000 it's\n$x a *\n");
  }

  @Test
  void aFilterRefusesNamespacesAndLeavesThreadsAlone() throws Exception {
    String line =
        "grep ^Seccomp: /proc/self/status; unshare --user true 2>&1; seq 200000 | sort --parallel=2"
            + " | wc -l";

    assertThat(sandbox.output(shell(line)))
        .contains("Seccomp:\t2", "Operation not permitted", "200000");
  }

  @Test
  void aSecretIsInNoArgumentAndNoFile() throws Exception {
    String secret = UUID.randomUUID() + " 'x'\n";
    try (TestSandbox.Run run =
        sandbox.prepare(shell("echo ${#TOKEN} >length" + WAIT).putEnvironment("TOKEN", ""))) {
      run.job = run.job.withSecrets(Map.of("TOKEN", secret));
      run.startAndAwaitReady();

      assertThat(run.files.resolve("length")).hasContent("" + secret.length());
      for (long pid : run.group.pids()) {
        assertThat(Files.readString(Path.of("/proc/" + pid + "/cmdline"))).doesNotContain(secret);
      }
      try (Stream<Path> files = Files.walk(run.job.scratch())) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          assertThat(file).content().doesNotContain(secret.substring(0, 36));
        }
      }
      assertThat(run.job.toString()).doesNotContain(secret);
    }
  }

  @Test
  void aCommandSeesOnlyItsOwnDevicesWithTheirDriverInItsImage() throws Exception {
    Image image = TestSandbox.image(BusyboxImage.writeTo(temp.resolve("image")));
    String look =
        "cat '"
            + temp
            + "'/gpu* $LD_LIBRARY_PATH/libstand-in*; echo $SGA_GPUS $CUDA_VISIBLE_DEVICES";
    try (TestSandbox.Run first =
        sandbox.prepare(withGpus(1, shell("ls '" + temp + "' >seen" + WAIT)))) {
      first.startAndAwaitReady();
      assertThat(first.files.resolve("seen")).hasContent("gpu0");

      for (int again = 0; again < 2; again++) {
        try (TestSandbox.Run second = sandbox.prepare(withGpus(1, shell(look).image(image)))) {
          assertThat(second.output().lines())
              .containsExactly("gpu1", "gpu1-control", "libstand-in.so.1", "1 0");
        }
      }
      assertThat(sandbox.output(shell("ls -A /tmp"))).isEmpty();
    }
    try (TestSandbox.Run greedy = sandbox.prepare(withGpus(3, shell("true")))) {
      assertThatThrownBy(greedy::start).hasMessageContaining("3 gpus, and its machine has 2");
    }
  }

  @Test
  void onlyAGangGetsInfiniBand() throws IOException {
    Path verbs = Path.of("/dev/stand-in");
    Devices devices = new Devices(Map.of("infiniband", List.of(List.of(verbs))), List.of());

    assertThat(devices.take(Map.of(), true).files()).containsExactly(verbs);
    assertThat(devices.take(Map.of("licences", 2), false))
        .isEqualTo(new Devices.Grant(List.of(), List.of(), Map.of("SGA_LICENCES", "2")));
  }

  @Test
  void duringAPauseEveryProcessStandsStill() throws Exception {
    String line = "for i in 1 2; do (while :; do echo >>count; : >ready; done) & done; wait";
    try (TestSandbox.Run run = sandbox.prepare(shell(line))) {
      CommandProcess process = run.startAndAwaitReady();
      long[] size = new long[1];

      process.whilePaused(
          () -> {
            size[0] = Files.size(run.files.resolve("count"));
            for (long pid : run.group.pids()) {
              assertThat(Files.readString(Path.of("/proc/" + pid + "/stat")))
                  .containsPattern("\\(bwrap\\)|\\) T ");
            }
          });

      NodeContract.eventually(() -> Files.size(run.files.resolve("count")) > size[0]);
    }
  }

  @Test
  void theNetworkIsGivenOnRequestOnlyWhereThatIsAllowed() throws Exception {
    TestMachine.requireFirewall();
    TestSandbox asking = new TestSandbox(temp.resolve("asking"), "sga_command_network", "request");
    String machines = Files.readSymbolicLink(Path.of("/proc/self/ns/net")) + "\n";
    String line = "readlink /proc/self/ns/net";

    assertThat(asking.output(shell(line).network(true))).isEqualTo(machines);
    assertThat(asking.output(shell(line))).isNotEqualTo(machines);
    assertThatThrownBy(() -> sandbox.output(shell(line).network(true)))
        .hasMessageContaining("sga_command_network");
  }

  private static ImmutableAssignment.Builder withGpus(int count, ImmutableTask.Builder task) {
    return assign(task).putResources("gpus", count);
  }

  private static long weight(Cgroup group) throws IOException {
    Path file =
        group.joinFiles().stream()
            .flatMap(join -> Stream.of("cpu.shares", "cpu.weight").map(join::resolveSibling))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    return Long.parseLong(Files.readAllLines(file).get(0));
  }
}
