package csgrid.cloud.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.backup.Backup;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.sga.SgaIdentity;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** LabIT restores a whole server from the packaged programs. These are the other cases. */
class BackupTest {
  @TempDir Path folder;
  private ServerFolder server;
  private Path outside;

  @BeforeEach
  void fill() throws Exception {
    folder = folder.toRealPath();
    server = new ServerFolder(folder.resolve("server"));
    server.prepare();
    outside = Files.createDirectory(folder.resolve("journals"));
    Path inside = Files.createDirectories(server.path().resolve("local-azure/persistence"));
    Journal.open(outside.resolve("sga-a.journal")).close();
    Files.writeString(outside.resolve("sga-a.keys"), "keys");
    Files.writeString(server.state().resolve("users.json"), "users");
    Files.writeString(Files.createDirectory(inside.resolveSibling("disks")).resolve("passing"), "");
    LastRun.record(
        server,
        List.of(
            new SgaIdentity("slurm", "a", "" + outside),
            new SgaIdentity("azure", "b", "" + inside)),
        false);
    Backup.make(server, folder.resolve("backup"));
  }

  @Test
  void aRestoreElsewhereMovesTheJournalsInsideAndPutsBackThoseOutside() throws Exception {
    ServerFolder moved = new ServerFolder(folder.resolve("moved"));
    assertThatThrownBy(() -> Backup.restore(folder.resolve("backup"), moved))
        .hasMessageContaining("sga-a.journal is in the way");
    FileTrees.delete(outside);

    Backup.restore(folder.resolve("backup"), moved);

    Journal.open(outside.resolve("sga-a.journal")).close();
    assertThat(outside.resolve("sga-a.keys")).hasContent("keys");
    assertThat(moved.state().resolve("users.json")).hasContent("users");
    assertThat(moved.path().resolve("local-azure/disks")).doesNotExist();
    assertThat(LastRun.read(moved).orElseThrow().sgas())
        .extracting(SgaIdentity::persistencePath)
        .containsExactly("" + outside, "" + moved.path().resolve("local-azure/persistence"));
  }

  @Test
  void nothingIsReplacedAndOthersCannotReadIt() throws Exception {
    Path backup = folder.resolve("backup");

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(backup)))
        .isEqualTo("rwx------");
    assertThatThrownBy(() -> Backup.make(server, backup)).hasMessageContaining("exists");
    assertThatThrownBy(() -> Backup.make(server, server.path().resolve("copy")))
        .hasMessageContaining("which it copies");
    assertThatThrownBy(() -> Backup.restore(backup, server)).hasMessageContaining("already holds");
    assertThatThrownBy(() -> Backup.restore(outside, new ServerFolder(folder.resolve("new"))))
        .hasMessageContaining("is not a backup");
  }
}
