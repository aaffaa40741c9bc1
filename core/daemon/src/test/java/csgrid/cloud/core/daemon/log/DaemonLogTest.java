package csgrid.cloud.core.daemon.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class DaemonLogTest {
  private static final Logger LOG = LoggerFactory.getLogger(DaemonLogTest.class);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"logs", "50%d (old) {a}, 'b' \\c"})
  void rotatesAsSoonAsAFileIsFullAndKeepsFiveOldOnes(String name) throws IOException {
    Path logs = folder.resolve(name);
    try (DaemonLog log = new DaemonLog("t", logs, Level.INFO, 1000)) {
      for (int i = 0; i < 200; i++) {
        LOG.info("Entry {}", i);
      }
    }

    assertThat(folder.toFile().list()).containsExactly(name);
    assertThat(logs.toFile().list())
        .containsExactlyInAnyOrder(
            "sga-t.log", "sga-t.log.1", "sga-t.log.2", "sga-t.log.3", "sga-t.log.4", "sga-t.log.5");
    List<String> lines = new ArrayList<>();
    for (String suffix : List.of(".5", ".4", ".3", ".2", ".1", "")) {
      assertThat(Files.size(logs.resolve("sga-t.log" + suffix))).isLessThan(1100);
      assertThat(Files.getPosixFilePermissions(logs.resolve("sga-t.log" + suffix)))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
      lines.addAll(Files.readAllLines(logs.resolve("sga-t.log" + suffix)));
    }
    for (int i = 0; i < lines.size(); i++) {
      assertThat(lines.get(i)).endsWith("Entry " + (200 - lines.size() + i));
    }
  }

  @Test
  void aUsersTextCannotPassForAnEntryOrSteerATerminal() throws IOException {
    try (DaemonLog log = new DaemonLog("t", folder, Level.INFO)) {
      LOG.info("Command {} is refused", "é\u001b[2J\r\n2026 ERROR $1");
    }

    assertThat(Files.readString(folder.resolve("sga-t.log")))
        .endsWith(" INFO  DaemonLogTest: Command é?[2J?\n    2026 ERROR $1 is refused\n");
  }

  @Test
  void aFolderThatCannotBeMadeIsNamed() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    assertThatThrownBy(() -> new DaemonLog("t", file, Level.INFO))
        .hasMessageContainingAll(file.toString(), "csbase_log_path");
  }
}
