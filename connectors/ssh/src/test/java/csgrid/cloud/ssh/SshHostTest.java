package csgrid.cloud.ssh;

import static csgrid.cloud.files.Shell.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptResult;
import csgrid.cloud.store.Trees;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SshHostTest extends OnSharedServer {
  private static final Duration SHORT = Duration.ofMillis(800);

  @Test
  void aScriptGetsItsInputAndReturnsAllThatItPrints() throws IOException {
    byte[] input = Trees.random(1, 5 << 20);

    ScriptResult result = host.run("cat\necho \"$# it's\" >&2\nexit 3", input);

    assertThat(result.stdout()).isEqualTo(input);
    assertThat(result.stderr()).isEqualTo("0 it's\n");
    assertThat(result.exitCode()).isEqualTo(3);
  }

  @Test
  void aScriptMayIgnoreItsInput() throws IOException {
    assertThat(host.run("echo done", new byte[8 << 20]).stdoutText()).isEqualTo("done\n");
  }

  @Test
  void quotedWordsStayTextInAScriptTooLongForACommandLine() throws IOException {
    Random random = new Random(1);
    int[] letters = "'\"\\$`!*?;&|<>(){}#~ \t\n\r\1\177%-aç\uD83D\uDE00".codePoints().toArray();
    List<String> words = new ArrayList<>();
    for (int i = 0; i < 4000; i++) {
      int[] word =
          random.ints(random.nextInt(60), 0, letters.length).map(n -> letters[n]).toArray();
      words.add(new String(word, 0, word.length));
    }
    String script =
        words.stream().map(w -> "printf '%s\\0' " + quote(w)).collect(Collectors.joining("\n"));

    assertThat(script.length()).isGreaterThan(200_000);
    assertThat(host.run(script).stdoutText()).isEqualTo(String.join("\0", words) + "\0");
    assertThatThrownBy(() -> host.run(quote("a\0b"))).hasMessageContaining("NUL");
  }

  @Test
  void whatALoginScriptPrintsIsNotOutput() throws IOException {
    try (OpenSshServer chatty = OpenSshServer.startAfter(dir, "printf 'Welcome %%sga-'");
        SshHost client = new SshHost(chatty.target())) {
      assertThat(client.run("echo mine").stdoutText()).isEqualTo("mine\n");
    }
  }

  @Test
  void anAccountWithoutAShellIsNotASuccess() throws IOException {
    try (OpenSshServer locked = OpenSshServer.startAfter(dir, "echo Only SFTP here; exit 0");
        SshHost client = new SshHost(locked.target())) {
      assertThatThrownBy(() -> client.run("true"))
          .isInstanceOf(ScriptFailedException.class)
          .hasMessageContainingAll("must allow commands", "Only SFTP here");
    }
  }

  @Test
  void anOpenCommandConversesAndAnUnreadOneStallsNoOther() throws IOException {
    try (RemoteScript unread = host.open("yes");
        RemoteScript echo = host.open("read line; echo \"$line\"; cat; exit 4")) {
      assertThat(unread.stdout().read()).isEqualTo('y');
      echo.stdin().write("one\n".getBytes(UTF_8));
      echo.stdin().flush();
      assertThat(echo.stdout().readNBytes(4)).asString().isEqualTo("one\n");
      echo.stdin().close();

      assertThat(echo.stdout().read()).isEqualTo(-1);
      assertThat(echo.waitFor()).isEqualTo(4);
    }
  }

  @Test
  void threadsGetTheirOwnAnswers() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(6);
    try {
      List<Future<String>> answers =
          threads.invokeAll(
              IntStream.range(0, 40)
                  .<Callable<String>>mapToObj(i -> () -> host.run("echo " + i).stdoutText())
                  .toList());
      for (int i = 0; i < answers.size(); i++) {
        assertThat(answers.get(i).get()).isEqualTo(i + "\n");
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aDropFailsTheRunningCommandAndTheNextCallReconnects() throws IOException {
    try (RemoteScript command = host.open("echo; cat")) {
      assertThat(command.stdout().read()).isEqualTo('\n');
      host.run("true");
      server.stop();

      assertThatThrownBy(() -> command.stdout().read()).isInstanceOf(ConnectionLostException.class);
      assertThatThrownBy(command::waitFor).isInstanceOf(ConnectionLostException.class);
      assertThatThrownBy(() -> host.run("true"))
          .isInstanceOf(ConnectionLostException.class)
          .hasMessageContaining("Cannot connect");
    } finally {
      server.restart();
    }
    assertThat(host.run("echo back").stdoutText()).isEqualTo("back\n");
  }

  @Test
  void aSilentLinkIsNoticedButASilentScriptIsNot() throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(server.target());
        SshHost client = new SshHost(proxy.target().withSilenceTimeout(SHORT))) {
      try (RemoteScript command = client.open("sleep 1.1; echo; cat")) {
        assertThat(command.stdout().read()).isEqualTo('\n');
        proxy.freeze();

        assertThatThrownBy(() -> command.stdin().write(new byte[32 << 20]))
            .isInstanceOf(ConnectionLostException.class);
      }
      assertThat(client.run("echo back").stdoutText()).isEqualTo("back\n");
      proxy.freeze();
      assertThat(client.run("echo again").stdoutText()).isEqualTo("again\n");
    }
  }

  @Test
  void limitsEndASlowScriptAndEndlessOutput() {
    assertThatThrownBy(() -> host.run("while echo; do sleep 0.1; done", Duration.ofMillis(1)))
        .isInstanceOf(ConnectionLostException.class)
        .hasMessageContaining("did not end within 1 ms");
    assertThatThrownBy(() -> host.run("yes"))
        .isInstanceOf(ScriptFailedException.class)
        .hasMessageContaining("64 MiB");
  }

  @Test
  void closingWakesAReaderAndLeavesNoThread() throws Exception {
    server.dropConnections();
    await().until(SshThreads::names, List::isEmpty);
    SshHost client = new SshHost(server.target());
    RemoteScript unread = client.open("yes");
    FutureTask<Integer> reader = new FutureTask<>(client.open("cat").stdout()::read);
    new Thread(reader).start();
    await().until(() -> unread.stdout().available() >= 1 << 20);

    client.close();

    assertThat(SshThreads.names()).isEmpty();
    assertThatThrownBy(reader::get).hasCauseInstanceOf(ConnectionLostException.class);
    assertThatThrownBy(() -> client.run("true")).hasMessageContaining("closed");
  }
}
