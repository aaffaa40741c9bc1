package csgrid.cloud.sga.fogbow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.local.fogbow.Site;
import csgrid.cloud.local.fogbow.Site.UserData;
import csgrid.cloud.local.vm.Vm;
import csgrid.cloud.ssh.SshHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Run watchdog.sh only on the local Fogbow, whose VMs have a poweroff of their own. */
@Tag("slow")
class WatchdogTest {
  @TempDir Path dir;
  private LocalFogbow cloud;
  private Client client;

  @AfterEach
  void stop() {
    client.close();
    cloud.close();
  }

  @Test
  void onlyAVmWithNeitherServerNorWorkPowersOff() throws Exception {
    start(LocalFogbow.builder(dir), "sga_orphan_timeout=3s");
    assumeTrue(cloud.isolatesMachines() || System.getenv("CI") != null, "It needs bubblewrap");
    Vm served = boot("served");
    Vm busy = boot("busy");
    Vm idle = boot("idle");
    client.run(
        "busy",
        "mkdir -p .sga/key; echo 'until [ -e gate ]; do sleep 0.1; done' >.sga/key/attempt;"
            + " sh \"$HOME/.sga/key/attempt\" >/dev/null 2>&1 &");
    renew("busy");

    try (SshHost host = new SshHost(client.machines().reach("served"))) {
      client.machines().keepOn("served", host);
      renew("idle");
      soon(
          () -> {
            client.machines().keepOn("served", host);
            return idle.isOff();
          });
    }
    assertThat(served.isOff()).isFalse();
    assertThat(busy.isOff()).isFalse();

    renew("served");
    Files.createFile(busy.file(busy.home() + "/gate"));
    soon(served::isOff);
    assertThat(busy.isOff()).as("its result is kept for as long as it took").isFalse();
    soon(busy::isOff);
  }

  @Test
  void aVmThatTheServerNeverReachedPowersOff() throws Exception {
    start(LocalFogbow.builder(dir), "sga_orphan_timeout=1s", "sga_boot_timeout=4s");
    assumeTrue(cloud.isolatesMachines() || System.getenv("CI") != null, "It needs bubblewrap");
    cloud.sshFaults().neverStartNextSshd();

    soon(boot("m")::isOff);
  }

  @Test
  void theScriptInTheUserDataGoesOnWatchingAndIsInstalledForTheNextBoot() throws Exception {
    LocalFogbow.Builder builder = LocalFogbow.builder(dir);
    start(builder.site(Site.of("p", "c").keeping(UserData.NONE)), "sga_orphan_timeout=1h");
    assumeTrue(cloud.isolatesMachines() || System.getenv("CI") != null, "It needs bubblewrap");
    Vm vm = boot("m");
    Path perBoot = Files.createDirectories(vm.file("/var/lib/cloud/scripts/per-boot"));
    String script = new Watchdog(client.settings()).bootScript();
    Files.writeString(vm.file("/user-data"), script);

    client.run("m", "sh /user-data; mkdir -p .sga/.watchdog; echo 1 once >.sga/.watchdog/lease");

    soon(vm::isOff);
    assertThat(perBoot.resolve("sga-watchdog")).hasContent(script);
  }

  @Test
  void theServersOwnComputerIsNeverPoweredOff() throws Exception {
    start(LocalFogbow.builder(dir).withoutIsolation(), "sga_orphan_timeout=1s");
    Vm vm = boot("m");

    renew("m");
    new Watchdog(client.settings()).powerOff("m", client.machines().reach("m"));

    assertThat(vm.file(vm.home() + "/.sga/.watchdog")).doesNotExist();
    assertThat(client.run("m", "ls \"$(dirname \"$(command -v poweroff)\")/..\"")).isEqualTo("bin");
  }

  private void start(LocalFogbow.Builder builder, String... changes) throws IOException {
    cloud = builder.start();
    client = Client.open(cloud, dir.resolve("owner"), Clock.systemUTC(), changes);
  }

  private Vm boot(String name) {
    client.create(name).join();
    return cloud.compute(name).vm();
  }

  private void renew(String name) throws IOException {
    try (SshHost host = new SshHost(client.machines().reach(name))) {
      client.machines().keepOn(name, host);
    }
  }

  private static void soon(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(200)).atMost(Duration.ofMinutes(1)).until(condition);
  }
}
