package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** For a command with the executor's own user, which can reach all that it is to be shown. */
final class DirectSources implements MountSources {
  private final BooleanSupplier overlays;

  DirectSources(BooleanSupplier overlays) {
    this.overlays = overlays;
  }

  /** Bubblewrap mounts overlays from version 0.11, on most file systems. */
  static boolean canOverlay(Path trial) throws IOException {
    Path lower = Files.createDirectory(trial.resolve("lower"));
    Path upper = Files.createDirectory(trial.resolve("upper"));
    List<String> words = new ArrayList<>(List.of(Programs.find("bwrap"), "--bind", "/", "/"));
    words.addAll(overlay(lower, upper, lower.toString()));
    words.add("/bin/true");
    return Processes.run(words).succeeded();
  }

  @Override
  public Path reach(Path file) {
    return file;
  }

  @Override
  public Path readable(Path tree) {
    return tree;
  }

  @Override
  public List<String> root(Path image, Path changes) throws IOException {
    if (overlays.getAsBoolean()) {
      return overlay(image, changes, "/");
    }
    MountSources.copy(image, changes);
    FileTrees.openToOwner(changes);
    return List.of("--bind", changes.toString(), "/");
  }

  /** In bubblewrap's overlays a folder cannot be renamed, which a project's must allow. */
  @Override
  public Path overlay(Path snapshot, Path upper) {
    throw new IllegalStateException("Only root lays a project over its snapshot");
  }

  private static List<String> overlay(Path lower, Path upper, String target) throws IOException {
    return List.of(
        "--overlay-src",
        "" + lower,
        "--overlay",
        "" + upper,
        "" + MountSources.workFolderOf(upper),
        target);
  }
}
