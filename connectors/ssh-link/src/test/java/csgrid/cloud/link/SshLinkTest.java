package csgrid.cloud.link;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.protocol.channel.SupervisorContract;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.FileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SshLinkTest extends SupervisorContract {
  @TempDir Path temp;
  private SshStage stage;

  @BeforeEach
  void start() throws IOException {
    stage = new SshStage(temp);
  }

  @AfterEach
  void stop() throws IOException {
    if (stage != null) {
      stage.close();
    }
  }

  @Test
  void aCommandOutlivesADroppedConnectionAndARestartedLink() throws IOException {
    Path gate = temp.resolve("gate");
    Assignment assignment =
        assign("c", "echo ran >>count; until [ -e " + gate + " ]; do sleep 0.05; done; exit 3");
    deliver(Order.run(assignment));
    awaitStart(assignment);
    stage.server.dropConnections();
    stage.restartLink(stage.settings);
    Files.createFile(gate);

    assertThat(run(assignment).exitCode()).isEqualTo(3);
    assertThat(returned(assignment).resolve("count")).hasContent("ran");
  }

  @Test
  void timesAreTheCommandsOwn() throws IOException {
    String busy = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; times; sleep 0.3";
    Assignment assignment = assign("c", busy);
    Outcome outcome = run(assignment);

    long ownMillis =
        Math.round(1000 * Double.parseDouble(stdout(assignment).replaceAll("(?s)^0m|s.*", "")));
    assertThat(ownMillis).isPositive();
    assertThat(outcome.usage().userMillis()).isGreaterThanOrEqualTo(ownMillis);
    assertThat(outcome.usage().wallMillis()).isGreaterThanOrEqualTo(ownMillis + 280);
  }

  @Test
  void aCommandWhoseSupervisorVanishesIsTheMachinesFault() throws IOException {
    String command = endlessCommand();
    Assignment assignment = assign("c", "exec " + command);
    deliver(Order.run(assignment));
    awaitStart(assignment);
    eventually(() -> isRunning(command));
    long supervisor =
        Long.parseLong(Files.readString(stage.stateOf(assignment).resolve("claimed")).trim());
    ProcessHandle.of(supervisor).orElseThrow().destroyForcibly();
    processOf(command).orElseThrow().destroyForcibly();

    assertThat(outcome(assignment).reason()).isEqualTo(Outcome.Reason.NODE_FAULT);
  }

  @Test
  void aCommandThatKillsItsWholeGroupHasEndedByThatSignal() throws IOException {
    String command = endlessCommand();

    Outcome outcome = run(assign("c", "(setsid " + command + " &); sleep 0.2; kill -9 0"));

    assertThat(outcome.exitCode()).isEqualTo(137);
    assertThat(isRunning(command)).isFalse();
  }

  @Test
  void anAttemptsEndSparesOneWhoseKeyBeginsWithItsOwn() throws IOException {
    Path gate = temp.resolve("gate");
    Assignment brief = assign("brief", "true");
    Assignment lasting =
        ImmutableAssignment.copyOf(
                assign("lasting", "until [ -e " + gate + " ]; do sleep 0.05; done"))
            .withAttemptKey(brief.attemptKey() + "0");
    deliver(Order.run(lasting));
    awaitStart(lasting);

    run(brief);
    Files.createFile(gate);

    assertThat(outcome(lasting).exitCode()).isZero();
  }

  @Test
  void aFaultOfTheSgasOwnWhileSendingFailsTheCommandWithTheCause() throws IOException {
    ImmutableAssignment sound = ImmutableAssignment.copyOf(assign("c", "true"));

    Outcome outcome = run(sound.withTask(ImmutableTask.copyOf(sound.task()).withFileMaps(null)));

    assertThat(outcome.reason()).isEqualTo(Outcome.Reason.FAILED);
    assertThat(outcome.detail()).contains("NullPointerException");
  }

  @Test
  void aChangedHostKeyIsRefused() throws IOException {
    deliver(Order.report());
    eventually(() -> !statuses().isEmpty());
    assertThat(statuses().get(0).figures().processors()).isPositive();
    stage.server.restartWithNewHostKeys();
    deliver(Order.report());

    eventually(() -> statuses().stream().anyMatch(status -> status.leaving() != null));
    assertThat(statuses().get(statuses().size() - 1).leaving()).contains("key");
    assertThat(stage.server.logins()).isZero();
  }

  @Override
  protected void deliver(Order order) throws IOException {
    stage.deliver(order);
  }

  @Override
  protected List<NodeStatus> statuses() {
    return stage.statuses;
  }

  @Override
  protected Assignment assign(String commandId, String commandLine) throws IOException {
    return stage.assign(commandId, commandLine);
  }

  @Override
  protected Optional<Outcome> savedOutcome(Assignment assignment) throws IOException {
    return stage.workspace.storedOutcome(assignment.attemptKey());
  }

  @Override
  protected Path returned(Assignment assignment) throws IOException {
    return stage.publish(assignment);
  }

  @Override
  protected void shortenGrace() {
    stage.restartLink(stage.settings.withTerminateGrace(Duration.ofSeconds(1)));
  }

  @Override
  protected void tightenBounds() {
    stage.restartLink(stage.settings.withLogLimit(14).withLeftoverWait(Duration.ofMillis(100)));
  }

  @Override
  protected boolean isTidy() {
    return Stream.of(stage.states(), stage.root.resolve("sandbox/user/project"))
        .filter(Files::exists)
        .flatMap(folder -> Stream.of(folder.toFile().list()))
        .allMatch(".snapshots"::equals);
  }

  @Override
  protected FileStore store() {
    return stage.store;
  }
}
