package csgrid.cloud.core.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.needs.NeedsReader;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sgaidl.Pair;

/** Program a has a rule for ana alone. Eve has named her project after ana. */
class HostLayoutTest {
  private static final String ANAS = "/R/sandbox/ana/my project/d/.cmds/d";
  private static final String EVES = "/R/sandbox/eve/ana/d/.cmds/d";
  private static final String EVES_LINE = "/bin/ksh " + EVES + "/script.ksh";
  private static final Pair PROGRAM =
      new Pair("csbase_command_path", "/R/algorithms/a/versions/v/bin");

  private final FileStore store =
      new FileStore(new InMemoryObjectStore(), new InMemoryObjectStore());

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void findsTheUserOfACopiedSandboxAndOfASharedDisk() throws Exception {
    String shared = "/R/projects/ana/work/.cmds/d";

    assertThat(userOf("ksh '" + ANAS + "/script.ksh'", PROGRAM, logsIn(ANAS))).isEqualTo("ana");
    assertThat(userOf("ksh " + shared + "/script.ksh", PROGRAM, logsIn(shared))).isEqualTo("ana");
  }

  @Test
  void aRuleIsForItsUsersAndForWhomOurServerCallsAnAdministrator() throws Exception {
    assertThatThrownBy(() -> userOf(EVES_LINE, PROGRAM, logsIn(EVES)))
        .hasMessageContainingAll("sga_program_a_users", "not open to eve");
    assertThat(userOf(EVES_LINE + " " + HostLayout.ADMINISTRATOR, PROGRAM, logsIn(EVES)))
        .isEqualTo("eve");
  }

  @Test
  void parametersCannotReachAnotherUsersRuleOrFiles() {
    assertThatThrownBy(() -> userOf("true", PROGRAM, logsIn(ANAS)))
        .hasMessageContaining("sga_program_a_users");
    for (String forged : List.of(ANAS, "/R/sandbox/eve/ana/d", "/R/sandbox")) {
      assertThatThrownBy(() -> userOf(EVES_LINE, PROGRAM, logsIn(forged)))
          .hasMessageContaining("beside the command's script");
    }
    assertThatThrownBy(() -> userOf(EVES_LINE, PROGRAM, logsIn(EVES), logsIn(ANAS)))
        .hasMessageContaining("given twice");
    for (String forged : List.of("/R/sandbox", "/R/sandbox/ana")) {
      assertThatThrownBy(() -> userOf(EVES_LINE, new Pair(PROGRAM.key, forged), logsIn(EVES)))
          .hasMessageContaining("other commands' sandboxes");
    }
  }

  @Test
  void aSandboxIsFilledFromTheProjectThatTheServerSentOnce(@TempDir Path project) throws Exception {
    Files.writeString(project.resolve("in"), "data");
    store.upload(project, TreePath.parse("algorithms/a/versions/77/project"));
    String line = "sh '" + ANAS + "/run.sh'";

    userOf(line, PROGRAM, logsIn(ANAS), new Pair(HostLayout.PROJECT_COPY, "77"));

    store.download(TreePath.parse("sandbox/ana/my project/d/in"), project.resolve("back"));
    assertThat(project.resolve("back")).hasContent("data");
    Pair outside = new Pair(HostLayout.PROJECT_COPY, "../../../sandbox/eve");
    assertThatThrownBy(() -> userOf(line, PROGRAM, logsIn(ANAS), outside))
        .hasMessageContaining("for sga serve to set");
  }

  private String userOf(String line, Pair... parameters) throws Exception {
    Properties rules = new Properties();
    rules.setProperty("sga_program_a_users", "ana");
    Task task =
        new RemoteFiles("/R", new StoredFiles(store)).prepare(line, "c", Pairs.toMap(parameters));
    return new NeedsReader(new Settings(rules), needs -> Optional.empty())
        .read(HostLayout.requester(task), HostLayout.program(task), Map.of())
        .user();
  }

  private static Pair logsIn(String folder) {
    return new Pair("csbase_command_output_path", folder + "/logs");
  }
}
