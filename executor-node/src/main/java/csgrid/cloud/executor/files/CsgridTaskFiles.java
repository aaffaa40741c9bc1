package csgrid.cloud.executor.files;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.sandbox.CsgridPaths;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.UntrustedFolders;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.output.DeclaredOutputs;
import csgrid.cloud.store.Checkout;
import csgrid.cloud.store.CheckpointedFolder;
import csgrid.cloud.store.StoredOutputs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A sandbox and a program from CSGrid, at the paths that it chose, with the logs inside. */
final class CsgridTaskFiles implements TaskFiles {
  private final Assignment assignment;
  private final Task task;
  private final CsgridPaths paths;
  private final NodeStore store;
  private final NodeCache.Session cache;

  CsgridTaskFiles(Assignment assignment, NodeStore store, NodeCache.Session cache) {
    if (assignment.task().outputs() != null) {
      throw new IllegalArgumentException("a command from CSGrid cannot declare its outputs");
    }
    this.assignment = assignment;
    this.task = assignment.task();
    this.paths = CsgridPaths.of(task);
    this.store = store;
    this.cache = cache;
  }

  @Override
  public Sandbox.Place reserve(Sandbox sandbox, Path scratch)
      throws IOException, InterruptedException {
    return sandbox.reserve(assignment, paths, scratch);
  }

  @Override
  public Copy fetch(Sandbox.Place place) throws IOException, InterruptedException {
    Path folder = place.sandboxFolder();
    Checkout checkout =
        paths.hasSeparateProgram() ? checkOutBesideProgram(place) : checkOut(folder);
    Path output = folder.resolve(paths.sandbox().relativize(paths.output()));
    UntrustedFolders.ensure(folder, output);
    return new Copy() {
      @Override
      public CheckpointedFolder checkpoints(List<TreePath> saved) {
        return checkout.checkpoints(assignment.attemptKey(), saved);
      }

      @Override
      public StoredOutputs storeChanges(Path logs, DeclaredOutputs outputs)
          throws IOException, InterruptedException {
        // The command may have left anything in the place of the folder, or of a log.
        UntrustedFolders.ensure(folder, output);
        for (Path log : FileTrees.list(logs)) {
          Path target = output.resolve(log.getFileName());
          FileTrees.delete(target);
          Files.move(log, target);
        }
        return store.retrying(checkout::storeOutputs);
      }
    };
  }

  @Override
  public long leastBytes() throws IOException {
    return store
        .files()
        .cacheableObjects(task.snapshot(), List.of(task.sandbox()))
        .values()
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  private Checkout checkOutBesideProgram(Sandbox.Place place)
      throws IOException, InterruptedException {
    Path folder = place.programFolder();
    BackgroundCall<Path> program =
        store.fillInBackground(
            folder,
            cache,
            () -> {
              store.files().fetchProgram(task.snapshot(), task.program(), folder, cache);
              return folder;
            });
    try {
      Checkout checkout = checkOut(place.sandboxFolder());
      program.result();
      return checkout;
    } finally {
      program.dismiss();
    }
  }

  private Checkout checkOut(Path folder) throws IOException, InterruptedException {
    return store.fill(
        folder,
        cache,
        () ->
            store
                .files()
                .checkout(task.snapshot(), task.sandbox(), folder, paths.sandbox(), cache));
  }
}
