package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.images.Tools;
import csgrid.cloud.server.migration.ReleasedFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * {@code sga serve} on the folder, journal and blobs that release 0.1.0 left when it was killed.
 */
class ReleasedFolderIT extends SgaProcesses {
  @Test
  void itsOpenCommandsFinishAndItsEndedOnesAreStillThere() throws Exception {
    // The release wrote its commands for the shell that it found.
    Tools.find("ksh");
    ReleasedFixture.unpack(folder);
    Path project = folder.resolve("project");

    launch("serve", "--set", "sga_max_machines=1").awaitOutput("^ready$");

    sga(0, "status", "--wait", "VJLD", "UQL4");
    assertThat(project.toFile().list())
        .containsExactlyInAnyOrder(
            "in.txt", "notes.txt", "out-1", "out-2", "upper-one", "upper-two");
    assertThat(project.resolve("upper-one")).hasContent("HELLO");
    assertThat(project.resolve("notes.txt")).hasContent("changed");
    assertThat(sga(0, "logs", "VJLD").out()).isEqualTo("started\nended\n");
    assertThat(sga(0, "logs", "ZWRX").out()).isEqualTo("said 1\n");
    sga(0, "retry", "72Z7");
    sga(1, "status", "--wait", "72Z7");
    assertThat(sga(0, "logs", "--attempt", "1", "72Z7").out()).isEqualTo("said 2\n");
    sga(0, "drain");
  }
}
