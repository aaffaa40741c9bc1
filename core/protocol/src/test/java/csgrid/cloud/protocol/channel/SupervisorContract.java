package csgrid.cloud.protocol.channel;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * What a command sees of the program that starts and watches it. The executor does that in Java and
 * other machines in shell, and this keeps the two alike.
 */
public abstract class SupervisorContract extends ProjectContract {
  private static final String STDOUT = "sga-stdout.log";
  private static final String STDERR = "sga-stderr.log";

  /** Makes sga_command_log_limit 14, and sga_leftover_wait 100 ms. */
  protected abstract void tightenBounds() throws Exception;

  @Test
  void signalsBecomeExitCodesAndNoShellRemarksOnThem() throws IOException {
    Assignment killed = shell("kill -KILL $$");

    assertThat(run(killed).exitCode()).isEqualTo(137);
    assertThat(log(killed, STDERR)).isEmpty();
    assertThat(run(shell("kill 0")).exitCode()).isEqualTo(143);
  }

  @Test
  void aProgramThatCannotStartGivesAShellsCodeAndIsNamed() throws IOException {
    Assignment missing = inProject("no such");
    Assignment forbidden = inProject("./in");

    assertThat(run(missing).exitCode()).isEqualTo(127);
    assertThat(log(missing, STDERR)).isEqualTo("sga: no such: command not found\n");
    assertThat(run(forbidden).exitCode()).isEqualTo(126);
    assertThat(log(forbidden, STDERR)).contains("./in", "Permission denied");
  }

  @Test
  void aTasksVariablesMayHaveAnyNameAndOutrankOurs() throws IOException {
    ImmutableAssignment plain =
        inProject("/usr/bin/printenv", "a.b", "UID", "OMP_NUM_THREADS", "SGA_CORES", "SGA_ATTEMPT");
    Map<String, String> own =
        Map.of("a.b", "it's", "UID", "u", "OMP_NUM_THREADS", "7", "PATH", "/");
    Assignment assignment =
        plain.withCores(2).withTask(ImmutableTask.copyOf(plain.task()).withEnvironment(own));

    run(assignment);

    assertThat(log(assignment, STDOUT).lines())
        .containsExactly("it's", "u", "7", "2", assignment.attemptKey());
  }

  @Test
  void thereIsNoInputAndOutputsMayBeOpenedByName() throws IOException {
    Assignment assignment = shell("cat; echo a; echo b >/dev/stdout && : >/dev/stderr");

    assertThat(run(assignment).exitCode()).isZero();
    assertThat(log(assignment, STDOUT)).isEqualTo("a\nb\n");
  }

  @Test
  void aLogKeepsItsBeginningAndEndAndTheCommandGoesOn() throws Exception {
    tightenBounds();
    Assignment assignment = shell("seq 100000 999999 >&2 && seq 100000 999999");

    assertThat(run(assignment).exitCode()).isZero();

    String kept =
        "100000\n\n[sga: 6299986 bytes cut here, because sga_command_log_limit is 14]\n999999\n";
    assertThat(log(assignment, STDOUT)).isEqualTo(kept);
    assertThat(log(assignment, STDERR)).isEqualTo(kept);
  }

  @Test
  void noProcessOutlivesItsCommand() throws IOException {
    String child = endlessCommand();
    String daemon = endlessCommand();
    String script =
        "env -i sh -c ': >a; exec %s' & (setsid sh -c ': >b; exec %s' &); until [ -e a ] && [ -e b"
            + " ]; do :; done";

    assertThat(run(shell(script.formatted(child, daemon))).exitCode()).isZero();
    assertThat(List.of(child, daemon)).noneMatch(NodeContract::isRunning);
  }

  @Test
  void aLeftoverThatWritesTooLongIsKilledAndNamedWithItsFile() throws Exception {
    tightenBounds();
    String endless = endlessCommand();

    Outcome outcome =
        run(shell("%s >cut & until grep -q ^sleep /proc/$!/comm; do :; done".formatted(endless)));

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.detail()).containsPattern("sleep \\(/.*/cut\\)");
    assertThat(isRunning(endless)).isFalse();
  }

  private Assignment shell(String line) throws IOException {
    return inProject("sh", "-c", line);
  }
}
