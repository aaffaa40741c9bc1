package csgrid.cloud.executor;

import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static csgrid.cloud.protocol.channel.NodeContract.processOf;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Peer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first node of a gang starts processes on the second. */
@Tag("slow")
class LaunchTest {
  @TempDir Path temp;
  private TestGang gang;
  private Assignment member;

  @BeforeEach
  void start() throws Exception {
    TestMachine.requireBubblewrap();
    gang = new TestGang(temp);
    member = gang.join();
  }

  @AfterEach
  void stop() throws Exception {
    if (gang != null) {
      gang.close();
    }
  }

  @Test
  void carriesStreamsAndExitCodesAsRshDoes() throws Exception {
    String said =
        run(
            """
            cat "$SGA_HOSTFILE" "$SGA_ADDRESSES"
            printf 'b\\na\\n' | "$SGA_LAUNCH" two 'sort /dev/stdin; uname -n; echo oops >/dev/stderr; exit 7'
            echo "code $?"
            echo unread | { launch -n two cat; cat; }
            launch two 'kill -KILL $$'; echo "code $?"
            (cd /; launch one uname -n '&&' test -d .cmds); echo "code $?"
            launch two yes | head -n 1
            launch two 'getent hosts one | tr -s " "; cat "$SGA_HOSTFILE"; echo $SGA_RANK'
            """);

    // Only root can give a gang a network of its own.
    assertThat(said.replaceAll("10\\.0\\.0\\.[12]", "127.0.0.1").lines())
        .containsExactly(
            "one",
            "two",
            "one 127.0.0.1",
            "two 127.0.0.1",
            "a",
            "b",
            "two",
            "code 7",
            "unread",
            "code 137",
            "one",
            "code 0",
            "y",
            "127.0.0.1 one",
            "one",
            "two",
            "1",
            "oops");
  }

  @Test
  void keepsManyLargeStreamsApartAndLeavesNothingBehind() throws Exception {
    String said =
        run(
            """
            for i in $(seq 12); do
              (head -c 1000000 /dev/urandom >/tmp/$i; launch two cat </tmp/$i | cmp - /tmp/$i && echo same) &
            done
            wait
            launch two 'seq 100000 | tail -n 1' </dev/zero
            """);

    assertThat(said).isEqualTo("same\n".repeat(12) + "100000\n");
    Path wires = gang.second.work.scratch().resolve(member.attemptKey()).resolve("gang/wires");
    eventually(
        () -> {
          try (Stream<Path> left = Files.list(wires)) {
            return left.count() == 1;
          }
        });
  }

  @Test
  void runsInTheMembersSandboxWhoseFilesReturnWhenItIsDismissed() throws Exception {
    String endless = endlessCommand();
    Assignment leader =
        gang.lead(
            """
            [ "$(launch two 'id -un; pwd')" = "$(id -un; pwd)" ] && echo alike
            launch two 'trap "echo saved > out; echo bye; exit 3" TERM; %s & wait'
            echo "code $?"; ls; launch two true 2>said; echo "then $? $(cut -d ' ' -f 1-2 said)"
            """
                .formatted(endless),
            gang.peer(member));
    eventually(() -> isRunning(endless));

    Outcome outcome = gang.dismiss(member);

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.TERMINATED);
    assertThat(outcome.detail()).doesNotContain("killed");
    assertThat(gang.said(leader)).isEqualTo("alike\nbye\ncode 3\nthen 255 launch: two:\n");
    Path returned = gang.server.returned(member);
    assertThat(returned.resolve("out")).hasContent("saved");
    assertThat(returned.resolve("ran")).doesNotExist();
    assertThat(returned.resolve(".cmds/logs").toFile().list())
        .containsExactlyInAnyOrder("sga-stdout.log", "sga-stderr.log");
  }

  @Test
  void killingTheHelperEndsItsCommandButNotADaemonThatAnotherLeft() throws Exception {
    String daemon = endlessCommand();
    String attached = endlessCommand();
    String gate = endlessCommand();
    gang.lead(
        "launch two '%s >/dev/null 2>&1 &'; launch two %s </dev/zero & %s; kill -9 $!; sleep 600"
            .formatted(daemon, attached, gate),
        gang.peer(member));
    eventually(() -> isRunning(attached) && isRunning(gate));

    processOf(gate).orElseThrow().destroy();

    eventually(() -> !isRunning(attached));
    assertThat(isRunning(daemon)).isTrue();
  }

  @Test
  void aMembersLoadCoversWhatWasLaunchedAndFallsToNothingAfter() throws Exception {
    Assignment leader = gang.lead("launch two 'while :; do :; done'", gang.peer(member));
    eventually(() -> load() > 5);

    gang.first.wish(leader, Assignment.Wish.WITHDRAW, 1);

    eventually(() -> load() >= 0 && load() < 1);
  }

  @Test
  void onlyTheFirstNodeLaunchesAndOnlyOnItsOwnMembers() throws Exception {
    Peer real = gang.peer(member);
    String secret = real.contact().substring(real.contact().lastIndexOf(' ') + 1);
    Peer wrong = gang.peer(member).withContact(real.contact().replace(secret, "00"));

    assertThat(gang.said(gang.lead("launch two 'echo in > ran'; echo $?", wrong)))
        .startsWith("255\nlaunch: two: the node ended the connection");
    assertThat(run("launch three true; launch two launch one true; launch two; echo $?").lines())
        .containsExactly(
            "255",
            "launch: three: not one of this command's nodes. $SGA_HOSTFILE lists them",
            "launch: only the command's first node may launch on the others",
            "launch: a node and a command are needed. Usage: launch [-n] NODE COMMAND...");
    String look =
        "env; cat /proc/*/cmdline; find /run/sga -type f -exec cat {} +; touch /run/sga/x";
    assertThat(run("{ %s; launch two '%s'; } 2>&1".formatted(look, look)))
        .contains("SGA_NODE=one", "SGA_NODE=two", "Read-only file system")
        .doesNotContain(secret);
    gang.dismiss(member);
    assertThat(gang.server.returned(member).resolve("ran")).doesNotExist();
  }

  @Test
  void aProjectsGangSeesItAtItsPathOnEveryNode() throws Exception {
    Path project = Files.createDirectory(temp.resolve("project"));
    Files.writeString(project.resolve("in"), "input\n");
    Assignment plain = gang.server.assignProject("p", project, "launch two 'pwd; cp in out'");
    Assignment second = gang.join(plain);
    Assignment first =
        TestGang.ranked(
            ImmutableAssignment.copyOf(plain).withAttemptKey("first"), 0, 0, gang.peer(second));

    assertThat(gang.first.run(first).exitCode()).isZero();
    gang.dismiss(second);

    assertThat(gang.server.result(first, "logs").resolve("sga-stdout.log"))
        .hasContent(project.toString());
    assertThat(gang.server.result(second, "project").resolve("out")).hasContent("input");
    assertThat(gang.server.result(second, "logs")).isEmptyDirectory();
  }

  @Test
  void aMemberLearnsOfANewcomerWithoutALaunch() throws Exception {
    String endless = endlessCommand();
    Assignment leader = gang.lead(endless, gang.peer(member));
    eventually(() -> isRunning(endless));
    Peer newcomer = gang.peer(member).withNode("three").withAttemptKey("third");

    gang.first.begin(TestGang.ranked(leader, 0, 1, gang.peer(member), newcomer));

    Path list = gang.second.work.scratch().resolve(member.attemptKey()).resolve("gang/hostfile");
    eventually(() -> Files.exists(list) && Files.readString(list).equals("one\ntwo\nthree\n"));
  }

  @Test
  void aMachineThatCannotHoldAMemberSaysWhy() throws Exception {
    assertThat(refusal(SandboxKind.NONE, Map.of())).contains("needs bubblewrap");
    assertThat(refusal(SandboxKind.AUTO, Map.of("sga_gang_address", "nowhere0")))
        .contains("sga_gang_address is nowhere0");
  }

  private String refusal(SandboxKind kind, Map<String, String> settings) throws Exception {
    try (TestNode node = new TestNode(gang.server, temp.resolve("other"), kind, settings)) {
      Outcome outcome = node.run(TestGang.ranked(gang.server.assign("c", "true"), 1, 0));
      assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
      return outcome.detail();
    }
  }

  private double load() throws Exception {
    gang.second.channel.deliver(Order.report());
    return gang.second.channel.heartbeats().stream()
        .flatMap(status -> status.attempts().stream())
        .filter(status -> status.usage() != null && status.contact() != null)
        .mapToDouble(status -> status.usage().cpuPercent())
        .reduce(-1, (earlier, later) -> later);
  }

  private String run(String script) throws Exception {
    return gang.said(gang.lead(script, gang.peer(member)));
  }
}
