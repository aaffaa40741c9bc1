package csgrid.cloud.sga.fogbow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.daemon.BackendSetup;
import csgrid.cloud.core.daemon.OpenBackend;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.needs.Requester;
import csgrid.cloud.core.result.CommandResult;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.store.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class FogbowPlatformTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aProjectTaskSeesItsSnapshotAtTheUsersPathAndLeavesItsResultInAPrivateStore(boolean isolated)
      throws Exception {
    Path project = Files.createDirectory(dir.resolve("project"));
    Files.writeString(project.resolve("in"), "submitted");
    LocalFogbow.Builder builder = LocalFogbow.builder(dir.resolve("cloud"));
    try (LocalFogbow cloud = (isolated ? builder : builder.withoutIsolation()).start();
        Resources resources = new Resources()) {
      assumeTrue(
          !isolated || cloud.isolatesMachines() || System.getenv("CI") != null,
          "It needs bubblewrap");
      BackendSetup setup = new BackendSetup(cloud.settings(), FogbowPlatform::new);
      OpenBackend open = setup.open(resources);
      FileStore store = open.parts().store();
      CompletableFuture<CommandRecord> ended = start(open.backend());
      String tree = store.trees().snapshot(project, PathFilter.all()).hash();
      Files.writeString(project.resolve("in"), "edited");

      open.backend()
          .submit(
              ImmutableTask.builder()
                  .commandId("c")
                  .addArgv("cp", project + "/in", project + "/out")
                  .project(ImmutableProjectFiles.builder().path("" + project).tree(tree).build())
                  .build(),
              open.needs(Requester.of("ana", false), "cp", Map.of()));

      CommandRecord record = ended.get(2, TimeUnit.MINUTES);
      assertThat(record.outcome().exitCode()).as("%s", record.outcome()).isZero();
      assertThat(project.toFile().list()).containsExactly("in");
      CommandResult.load(store, record).changes().applyTo(project, dir.resolve("aside"));
      assertThat(project.resolve("out")).hasContent("submitted");
      Path ours = setup.host().persistenceFolder().resolve(setup.host().fileStem() + ".fogbow");
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(ours)))
          .isEqualTo("rwx------");
    }
  }

  private static CompletableFuture<CommandRecord> start(Backend backend) throws Exception {
    CompletableFuture<CommandRecord> ended = new CompletableFuture<>();
    backend.start(
        new Backend.Listener() {
          @Override
          public void changed(CommandView view) {}

          @Override
          public void ended(CommandRecord command) {
            ended.complete(command);
          }

          @Override
          public void halted(String reason) {
            ended.completeExceptionally(new IllegalStateException(reason));
          }
        });
    return ended;
  }
}
