package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.ThisThread;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * For a command with a user of its own, as whom bubblewrap runs. That user cannot enter the work
 * folder, so the launching thread mounts what it needs on a stage that no other thread sees. Layers
 * that many commands share are mounted with their owner mapped to this one.
 */
final class StagedSources implements MountSources {
  /** Without {@code volatile}, unmounting would write the whole disk's cache out. */
  private static final String OVERLAY =
      "lowerdir=%s,upperdir=%s,workdir=%s,redirect_dir=on,metacopy=off,index=off,volatile";

  private final Path scratch;
  private final CommandUsers.Loan user;
  private final BooleanSupplier overlays;
  private final Path own;
  private final Map<Path, Path> trees = new HashMap<>();
  private int count;

  StagedSources(Path scratch, CommandUsers.Loan user, BooleanSupplier overlays) throws IOException {
    this.scratch = scratch;
    this.user = user;
    this.overlays = overlays;
    ThisThread.takeOwnMounts();
    ThisThread.mount("tmpfs", CommandUsers.STAGE, "mode=755");
    own = Files.createDirectory(next());
    // The folder above it keeps everyone else out.
    Files.setAttribute(scratch, "unix:mode", 0711);
    ThisThread.bind(scratch, own);
  }

  /** It takes Linux 5.19, and a file system such as ext4, XFS or Btrfs. */
  static boolean canOverlay(Path trial, CommandUsers.Loan user) throws IOException {
    Path lower = Files.createDirectory(trial.resolve("lower"));
    Path upper = Files.createDirectory(trial.resolve("upper"));
    new StagedSources(trial, user, () -> true).overlay(lower, upper);
    return true;
  }

  @Override
  public Path reach(Path file) throws IOException {
    if (file.startsWith(scratch)) {
      return own.resolve(scratch.relativize(file));
    }
    Path staged =
        Files.isDirectory(file) ? Files.createDirectory(next()) : Files.createFile(next());
    ThisThread.bind(file, staged);
    return staged;
  }

  @Override
  public Path readable(Path tree) throws IOException {
    Path staged = trees.get(tree);
    if (staged == null) {
      staged = overlays.getAsBoolean() ? mapped(tree) : copied(tree, scratch.resolve("" + count++));
      trees.put(tree, staged);
    }
    return staged;
  }

  @Override
  public List<String> root(Path image, Path changes) throws IOException {
    Path root = overlays.getAsBoolean() ? overlay(image, changes) : copied(image, changes);
    return List.of("--bind", root.toString(), "/");
  }

  @Override
  public Path overlay(Path snapshot, Path upper) throws IOException {
    Path merged = Files.createDirectory(next());
    user.user().give(upper);
    Path work = MountSources.workFolderOf(upper);
    ThisThread.mount(
        "overlay", merged, OVERLAY.formatted(readable(snapshot), reach(upper), reach(work)));
    return merged;
  }

  private Path mapped(Path tree) throws IOException {
    Path staged = Files.createDirectory(next());
    ThisThread.bindMapped(tree, staged, user.asOwner());
    return staged;
  }

  private Path copied(Path tree, Path folder) throws IOException {
    MountSources.copy(tree, folder);
    FileTrees.openToOwner(folder);
    user.user().giveAll(folder);
    return reach(folder);
  }

  private Path next() {
    return CommandUsers.STAGE.resolve(Integer.toString(count++));
  }
}
