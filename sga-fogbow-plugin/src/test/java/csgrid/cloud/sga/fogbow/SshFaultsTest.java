package csgrid.cloud.sga.fogbow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.vm.Hold;
import csgrid.cloud.local.vm.Vm;
import csgrid.cloud.ssh.ImmutableSshTarget;
import csgrid.cloud.ssh.KeyPairs;
import csgrid.cloud.ssh.LoginRefusedException;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.ssh.script.ConnectionLostException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The local cloud's VMs, as the SSH client meets them. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class SshFaultsTest {
  @TempDir static Path dir;
  private static LocalFogbow cloud;
  private static Client client;
  private static Vm vm;

  @BeforeAll
  static void start() throws IOException {
    cloud = LocalFogbow.builder(dir).start();
    client = Client.open(cloud, dir.resolve("owner"), Clock.systemUTC());
    client.create("m").join();
    vm = cloud.compute("m").vm();
  }

  @AfterAll
  static void stop() {
    client.close();
    cloud.close();
  }

  @Test
  void carriesBytesErrorsAndTheExitCode() throws IOException {
    byte[] bytes = new byte[5 << 20];
    new Random(1).nextBytes(bytes);
    try (SshHost host = new SshHost(client.machines().reach("m"))) {
      var result = host.run("cat; echo oops >&2; exit 7", bytes);
      assertThat(Arrays.mismatch(result.stdout(), bytes)).isEqualTo(-1);
      assertThat(result.stderr()).isEqualTo("oops\n");
      assertThat(result.exitCode()).isEqualTo(7);
    }
  }

  @Test
  void aDetachedProcessSurvivesADroppedConnection() throws Exception {
    Future<String> running =
        inBackground("nohup sleep 600 >/dev/null 2>&1 & echo $! > pid; sleep 600");
    await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(vm.file(vm.home() + "/pid")));
    vm.dropConnections();
    assertThatThrownBy(running::get).hasCauseInstanceOf(ConnectionLostException.class);
    assertThat(client.run("m", "cat /proc/$(cat pid)/comm")).isEqualTo("sleep");
  }

  @Test
  void whatIsHeldGoesOnWhenReleased() throws Exception {
    for (Supplier<Hold> fault :
        List.<Supplier<Hold>>of(
            vm::cutNetwork,
            () -> cloud.sshFaults().holdNextExec(command -> true),
            () -> cloud.sshFaults().holdUploadAfter(1000),
            () -> cloud.sshFaults().holdDownloadAfter(100_000))) {
      Hold hold = fault.get();
      Future<String> running = inBackground("head -c 200000 /dev/urandom | tr -c x x");
      hold.awaitArrival();
      assertThat(running).isNotDone();
      hold.release();
      assertThat(running.get().length()).isEqualTo(200_000);
    }
  }

  @Test
  void refusesAKeyThatWasNotOrdered() throws IOException {
    Path key = dir.resolve("stranger");
    KeyPairs.writePrivateKey(key, KeyPairs.generate().privateText());
    SshTarget target = ImmutableSshTarget.copyOf(client.machines().reach("m")).withPrivateKey(key);
    try (SshHost host = new SshHost(target)) {
      assertThatThrownBy(() -> host.run("true")).isInstanceOf(LoginRefusedException.class);
    }
  }

  @Test
  void aVmWithoutSshdIsReadyAllTheSame() {
    cloud.sshFaults().neverStartNextSshd();
    client.create("deaf").join();
    assertThatThrownBy(() -> client.run("deaf", "true")).hasMessageContaining("refused");
  }

  private static Future<String> inBackground(String script) {
    FutureTask<String> task = new FutureTask<>(() -> client.run("m", script));
    new Thread(task).start();
    return task;
  }
}
