package csgrid.cloud.protocol.supervisor;

import static csgrid.cloud.protocol.channel.NodeContract.endlessCommand;
import static csgrid.cloud.protocol.channel.NodeContract.eventually;
import static csgrid.cloud.protocol.channel.NodeContract.isRunning;
import static csgrid.cloud.protocol.channel.NodeContract.processOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.view.BusyboxImage;
import csgrid.cloud.protocol.view.TaskSteps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The real script in each shell. BusyBox also brings its own dd, grep, env and date. */
@Tag("slow")
@ParameterizedClass
@ValueSource(strings = {"dash", "bash --posix", "busybox sh"})
class SupervisorTest {
  @Parameter String shell = "";
  @TempDir Path temp;
  private Path work;
  private String before = "";

  @BeforeEach
  void install() throws Exception {
    work = Files.createDirectory(temp.resolve("it's $here"));
    Files.createDirectory(temp.resolve("scratch"));
    Files.write(temp.resolve("supervisor.sh"), Supervisor.script());
    if (shell.startsWith("busybox")) {
      BusyboxImage.assumeInstalled();
      before =
          "mkdir bin; for p in dd grep env date tail sleep mkfifo readlink tr tee wc; do"
              + " ln -s \"$(command -v busybox)\" bin/$p; done; PATH=$PWD/bin:$PATH; ";
    }
  }

  @Test
  void noShellReadsTheWordsOrTheVariables() throws Exception {
    String odd = "a 'b' \"$HOME\" `id` \\ *\nação";
    ExitRecord record =
        run(words("printf", "[%s]", odd, "", "-n").putEnvironment("IFS", "r").umask(0027));

    assertThat(record.exitCode()).hasValue(0);
    assertThat(record.remark()).isEmpty();
    assertThat(record.endedAtMillis()).isPositive();
    assertThat(record.userMillis()).isNotNegative();
    assertThat(log("stdout")).isEqualTo("[" + odd + "][][-n]");
  }

  @Test
  void variablesOfAnyNameArrive() throws Exception {
    run(
        words("/usr/bin/printenv", "key", "a.b", "UID", "PATH")
            .putEnvironment("key", "it's\n$x")
            .putEnvironment("a.b", "1")
            .putEnvironment("UID", "2")
            .putEnvironment("PATH", "/nowhere"));

    assertThat(log("stdout")).isEqualTo("it's\n$x\n1\n2\n/nowhere\n");
  }

  @Test
  void givesTheFolderTheUmaskANameAndAHome() throws Exception {
    before += "unset USER LOGNAME; export HOME=/nonexistent; ";
    ExitRecord record =
        run(line("pwd; umask; echo $USER $LOGNAME >/dev/stderr; : >~/f; exit 3").umask(0027));

    assertThat(record.exitCode()).hasValue(3);
    assertThat(log("stdout")).isEqualTo(work + "\n0027\n");
    String user = System.getProperty("user.name");
    assertThat(log("stderr")).isEqualTo(user + " " + user + "\n");
    assertThat(temp.resolve("scratch/home/f")).exists();
  }

  @Test
  void ignoredSignalsAreRestored() throws Exception {
    before += "trap '' HUP INT QUIT PIPE; ";

    assertThat(run(line("grep SigIgn /proc/$$/status; kill -INT $$")).exitCode()).hasValue(130);
    assertThat(log("stdout")).matches("SigIgn:\\s+\\p{XDigit}{9}0{7}\n");
    assertThat(log("stderr")).isEmpty();
  }

  @Test
  void aMissingProgramIsTheCommandsFault() throws Exception {
    assertThat(run(words("no such")).exitCode()).hasValue(127);
    assertThat(log("stderr")).isEqualTo("sga: no such: command not found\n");
  }

  @Test
  void aMissingFolderIsNoExitCode() throws Exception {
    ExitRecord record = run(words("true").folder(temp.resolve("gone").toString()));

    assertThat(record.exitCode()).isEmpty();
    assertThat(record.failure()).contains("working folder");
  }

  @Test
  void theLogGrowsAtOnceAndStopsAtItsLimit() throws Exception {
    Process supervisor =
        start(
            line("printf a; until [ -e go ]; do sleep 0.02; done; seq 100000 999999; seq 3 >&2")
                .logLimit(200_000));
    eventually(() -> log("stdout").equals("a"));
    Files.createFile(work.resolve("go"));

    assertThat(end(supervisor).exitCode()).hasValue(0);
    String note = "\n[sga: 6100001 bytes cut here, because sga_command_log_limit is 200000]\n";
    assertThat(log("stdout").length()).isEqualTo(200_000 + note.length());
    assertThat(log("stdout")).startsWith("a100000\n").contains(note).endsWith("999999\n");
    assertThat(log("stderr")).isEqualTo("1\n2\n3\n");
  }

  @Test
  void aLeftoverFinishesItsFileAndAnIdleOneIsKilled() throws Exception {
    String idle = endlessCommand();
    String script =
        "env -i /bin/%s & echo whole > >({ sleep 0.3; cat; } | cat >out)".formatted(idle);

    assertThat(run(words("bash", "-c", script)).remark()).isEmpty();
    assertThat(work.resolve("out")).hasContent("whole");
    assertThat(isRunning(idle)).isFalse();
  }

  @Test
  void aLeftoverThatWritesTooLongIsKilledAndNamed() throws Exception {
    String endless = endlessCommand();
    ExitRecord record =
        run(
            line("exec 7>'o\nexit 9'; setsid /bin/%s & until grep -q ^sleep /proc/$!/comm; do :; done"
                    .formatted(endless))
                .leftoverWait(Duration.ofMillis(100)));

    assertThat(record.exitCode()).hasValue(0);
    assertThat(record.remark()).contains("sleep (" + work + "/o exit 9)");
    assertThat(isRunning(endless)).isFalse();
  }

  @Test
  void afterSigtermEveryProcessHasTheGrace() throws Exception {
    String first = endlessCommand();
    Process supervisor =
        start(
            line(
                "(until [ -e go ]; do sleep 0.02; done; sleep 0.3; echo bye) & exec /bin/"
                    + first));
    eventually(() -> isRunning(first));
    supervisor.toHandle().destroy();
    processOf(first).orElseThrow().destroy();
    Files.createFile(work.resolve("go"));

    assertThat(end(supervisor).exitCode()).hasValue(143);
    assertThat(log("stdout")).isEqualTo("bye\n");
  }

  @Test
  void refusesWhatNoMachineCouldStart() {
    assertThatIllegalArgumentException().isThrownBy(() -> words("a\0"));
    assertThatIllegalArgumentException().isThrownBy(() -> words("a".repeat(128 << 10)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> words("a").putEnvironment("b=", "c").build().encode());
  }

  private ImmutableInvocation.Builder line(String line) {
    return words("/bin/sh", "-c", line);
  }

  private ImmutableInvocation.Builder words(String... words) {
    return ImmutableInvocation.builder()
        .key(UUID.randomUUID().toString())
        .addSteps(
            TaskSteps.of(ImmutableTask.builder().commandId("c").addArgv(words).build()).get(0))
        .folder(work.toString())
        .logLimit(1 << 20)
        .leftoverWait(Duration.ofSeconds(30))
        .grace(Duration.ofSeconds(30));
  }

  private ExitRecord run(ImmutableInvocation.Builder invocation) throws Exception {
    return end(start(invocation));
  }

  private Process start(ImmutableInvocation.Builder invocation) throws IOException {
    Files.write(temp.resolve("invocation"), invocation.build().encode());
    String call =
        "exec setsid %s \"$PWD/supervisor.sh\" run \"$PWD/invocation\" \"$PWD/scratch\""
            + " 3>>stdout 4>>stderr >record";
    return new ProcessBuilder("sh", "-c", before + call.formatted(shell))
        .directory(temp.toFile())
        .start();
  }

  private ExitRecord end(Process supervisor) throws Exception {
    eventually(() -> !supervisor.isAlive());
    return ExitRecord.parse(log("record")).orElseThrow();
  }

  private String log(String name) throws IOException {
    return Files.exists(temp.resolve(name)) ? Files.readString(temp.resolve(name)) : "";
  }
}
