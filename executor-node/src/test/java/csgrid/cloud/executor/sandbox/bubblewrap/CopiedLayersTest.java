package csgrid.cloud.executor.sandbox.bubblewrap;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.linux.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** On ramfs no owner can be mapped, as on any disk before Linux 5.19. */
class CopiedLayersTest extends LayersContract {
  @Override
  Path disk(Path temp) throws Exception {
    assertThat(Processes.run(List.of("/bin/mount", "-t", "ramfs", "none", "" + temp)).succeeded())
        .isTrue();
    return temp;
  }

  @AfterAll
  void unmount() throws IOException {
    if (disk != null) {
      Processes.run(List.of("/bin/umount", "--lazy", disk.toString()));
    }
  }

  @Test
  void aProjectIsCopied() throws Exception {
    try (TestSandbox.Run run = sandbox.prepare(TestSandbox.shell("true"))) {
      assertThat(run.place.layOver(busybox)).isFalse();
    }
  }
}
