package csgrid.cloud.transfer.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.ssh.KeyPairs;
import csgrid.cloud.ssh.OpenSshServer;
import csgrid.cloud.ssh.SshThreads;
import csgrid.cloud.store.Trees;
import csgrid.cloud.transfer.TransferContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@Timeout(120)
class SshTransferTest extends TransferContract {
  private static OpenSshServer server;

  private Properties properties;
  private Path root;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = OpenSshServer.start(folder);
  }

  @AfterAll
  static void stop() {
    SshTransfer.shutDown();
    if (server != null) {
      server.close();
    }
  }

  @Override
  protected ISGADataTransfer newTransfer() throws IOException {
    root = Files.createDirectory(dir.resolve("the host's $root"));
    return on(server);
  }

  @Test
  void instancesShareOneConnectionAndSurviveItsLoss() throws Exception {
    SshTransfer.shutDown();
    long before = server.logins();
    for (int i = 0; i < 5; i++) {
      configured().createDirectory(path(BOX + "/" + i));
    }
    assertThat(server.logins()).isEqualTo(before + 1);

    server.dropConnections();

    assertThat(transfer.checkExistence(path(BOX + "/4"))).isTrue();
  }

  @Test
  void threadsEndWhenIdleOrShutDown() throws Exception {
    transfer.createDirectory(path(BOX));
    assertThat(SshThreads.names()).isNotEmpty();
    SshTransfer.shutDown();
    await().until(SshThreads::names, List::isEmpty);

    properties.setProperty("ssh_idle_timeout", "100ms");
    assertThat(configured().checkExistence(path(BOX))).isTrue();
    await().until(SshThreads::names, List::isEmpty);
  }

  @Test
  void badSettingsAreListedAtTheFirstCall() {
    properties = new Properties();
    properties.setProperty("ssh_port", "ssh");
    properties.setProperty("ssh_host_key", "SHA256:abc");

    assertThatThrownBy(() -> configured().checkExistence(path(BOX)))
        .isInstanceOf(SGADataTransferException.class)
        .hasMessageContainingAll(
            "ssh_host",
            "ssh_port",
            "ssh_user_name",
            "ssh_private_key_path",
            "ssh_host_key",
            "csbase_csfs_root_dir");
  }

  @Test
  void anotherHostKeyIsRefused() {
    properties.setProperty("ssh_host_key", KeyPairs.generate().publicLine());

    assertThatThrownBy(() -> configured().createDirectory(path(BOX)))
        .hasMessageContaining("has changed");
    assertThat(root).isEmptyDirectory();
  }

  @Test
  void manyFilesMergeIntoAFolderThatExists() throws Exception {
    for (int i = 0; i < 205; i++) {
      Trees.write(dir.resolve("in/d/" + (i % 2 == 0 ? "." : "") + i), "new");
    }
    Trees.write(root.resolve("in/d/1"), "old");
    Trees.write(root.resolve("in/d/kept"), "kept");

    transfer.copyTo(path(dir.resolve("in")), path("in"));

    assertThat(Trees.describe(root.resolve("in")))
        .containsAllEntriesOf(Trees.describe(dir.resolve("in")))
        .containsKey("d/kept");
    assertThat(root.toFile().list()).containsExactly("in");
  }

  @Test
  void aDownloadThatIsUnderWayIsNotSent() throws Exception {
    Trees.write(dir.resolve("in/.sga-" + "0".repeat(32) + ".part"), "half");

    transfer.copyTo(path(dir.resolve("in")), path("in"));

    assertThat(root.resolve("in")).isEmptyDirectory();
  }

  @Test
  void aFailedUploadChangesNothing() throws Exception {
    Trees.write(root.resolve("in/a"), "old");
    Map<String, String> before = Trees.describe(root);
    Trees.write(dir.resolve("in/a"), Trees.random(1, 4 << 20));
    Trees.shell(dir.resolve("in"), "mkfifo pipe");

    assertThatThrownBy(() -> transfer.copyTo(path(dir.resolve("in")), path("in")))
        .hasMessageContaining("in/pipe");

    await().ignoreExceptions().until(() -> Trees.describe(root), before::equals);
  }

  @Test
  void aFileThatDoesNotFitLeavesTheOldOne() throws Exception {
    Trees.write(root.resolve("f"), "old");
    Map<String, String> before = Trees.describe(root);
    Path big = Trees.write(dir.resolve("big"), Trees.random(1, 3 << 20));
    try (OpenSshServer small = OpenSshServer.startWithSmallDisk(dir.resolve("sshd"))) {
      assertThatThrownBy(() -> on(small).copyTo(path(big), path("f")))
          .hasMessageContaining("disk or quota seems full");
    }

    assertThat(Trees.describe(root)).isEqualTo(before);
  }

  @Test
  void aRemoteFifoIsNamedAndTheRestArrives() throws Exception {
    Trees.shell(root.resolve("out"), "mkfifo pipe; echo text > f");

    assertThatThrownBy(() -> transfer.copyFrom(path("out"), path(dir.resolve("back"))))
        .hasMessageContaining("out/pipe");

    assertThat(dir.resolve("back").toFile().list()).containsExactly("f");
  }

  @Test
  void aCommandsLinkThatMayLeadOutOfItsSandboxIsNotMadeOnTheServer() throws Exception {
    Trees.shell(
        root.resolve(BOX),
        "mkdir d; touch f; ln -s /etc/passwd key; ln -s ../.. d/up; ln -s \"$PWD/f\" d/own;"
            + " ln -s /data users");
    Path back = dir.resolve("back");
    Trees.link(back.resolve("users"), "/data");

    transfer.copyFrom(path(BOX + "/key"), path(back.resolve("key")));
    assertThat(back.resolve("key.link-not-copied.txt")).content().contains("'/etc/passwd'");
    transfer.copyFrom(path(BOX), path(back));

    assertThat(back.resolve("d/up.link-not-copied.txt")).content().contains("'../..'");
    assertThat(back.resolve("users.link-not-copied.txt")).doesNotExist();
    assertThat(Trees.shell(back, "find . -type l | sort; readlink d/own"))
        .isEqualTo("./d/own\n./users\n../f\n");
  }

  @Test
  void nothingIsSentThroughALinkThatAnotherAccountMayHaveMade() throws Exception {
    Trees.write(dir.resolve("outside/f"), "secret");
    Trees.shell(dir.resolve("project"), "chmod 777 .; ln -s ../outside d");

    assertThatThrownBy(() -> transfer.copyTo(path(dir + "/project/d/f"), path(BOX + "/d/f")))
        .hasMessageContaining("leads out of the project");
  }

  @Test
  void holesAndNamesThatAreNotUtf8TravelInFoldersThatOthersCannotEnter() throws Exception {
    Trees.shell(dir.resolve("in"), "truncate -s 200M holes; echo text >\"$(printf 'a\\351')\"");

    transfer.copyTo(path(dir.resolve("in")), path(BOX + "/in"));
    transfer.copyFrom(path(BOX + "/in"), path(dir.resolve("back")));

    assertThat(transfer.getRemoteTimestamps(path(BOX)).keySet())
        .contains(path(BOX + "/in/a\uDCE9"));
    for (Path copy : List.of(root.resolve(BOX + "/in"), dir.resolve("back"))) {
      assertThat(Trees.shell(copy, "cat a?; stat -c %s holes; du -sm ."))
          .isEqualTo("text\n209715200\n1\t.\n");
    }
    assertThat(Trees.shell(root, "stat -c %a " + BOX)).isEqualTo("700\n");
    Trees.shell(dir, "find . -name 'a?' -type f -delete");
  }

  @Test
  void busyBoxKeepsEverythingButFractionsOfASecond() throws Exception {
    String name = "d/-ç a*\n\\n'" + "n".repeat(120);
    Path file = Trees.write(dir.resolve("in").resolve(name), new byte[1 << 20]);
    Trees.shell(dir.resolve("in"), "mkdir empty; chmod 751 d/*");
    Files.setLastModifiedTime(file, FileTime.fromMillis(1_234_567_890_000L));
    try (OpenSshServer busyBox = OpenSshServer.startWithBusyBox(dir.resolve("sshd"))) {
      ISGADataTransfer small = on(busyBox);
      small.copyTo(path(dir.resolve("in")), path(BOX));
      small.copyTo(path(dir.resolve("in")), path(BOX));
      small.copyFrom(path(BOX), path(dir.resolve("back")));

      assertThat(small.getRemoteTimestamps(path(BOX)).keySet())
          .containsExactly(path(BOX + "/" + name));
      small.remove(path(BOX));
      assertThat(small.checkExistence(path(BOX))).isFalse();
    }

    assertThat(Trees.describe(dir.resolve("back"))).isEqualTo(Trees.describe(dir.resolve("in")));
  }

  private ISGADataTransfer on(OpenSshServer host) {
    properties = host.settings();
    properties.setProperty(ISGADataTransfer.ROOT, root.toString());
    return configured();
  }

  private ISGADataTransfer configured() {
    SshTransfer created = new SshTransfer(name -> null);
    created.setSGAProperties(properties);
    return created;
  }
}
