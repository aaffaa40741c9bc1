package csgrid.cloud.executor.files;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.cache.UnpackedTrees;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.CacheUse;
import csgrid.cloud.protocol.message.Checkpoints;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.output.DeclaredOutputs;
import csgrid.cloud.store.CheckpointedFolder;
import csgrid.cloud.store.StoredOutputs;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that one attempt has on the node's disk. One thread at a time uses it. */
public final class AttemptFiles {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptFiles.class);

  private final Assignment assignment;
  private final NodeStore store;
  private final Path scratch;
  private final NodeCache.Session cache;
  private @Nullable TaskFiles form;
  private Sandbox.@Nullable Place reserved;
  private TaskFiles.@Nullable Copy copy;
  private @Nullable CheckpointedFolder checkpoints;
  private String remark = "";

  public AttemptFiles(Assignment assignment, NodeStore store, Path scratch) {
    this.assignment = assignment;
    this.store = store;
    this.scratch = scratch;
    this.cache = store.cache().session();
  }

  /** Throws {@link IllegalArgumentException} if the task's paths are unusable. */
  public Sandbox.Place reserve(Sandbox sandbox) throws IOException, InterruptedException {
    ProjectFiles project = assignment.task().project();
    form =
        project == null
            ? new CsgridTaskFiles(assignment, store, cache)
            : new ProjectTaskFiles(assignment, project, store, cache);
    Sandbox.Place place = form.reserve(sandbox, Files.createDirectory(scratch));
    reserved = place;
    return place;
  }

  /** Brings the images, the mounts and the working folder. No transfer outlasts the call. */
  public void fetch(Sandbox.Place place) throws IOException, InterruptedException {
    TaskFiles files = requireNonNull(form);
    try {
      for (String tree : assignment.task().sharedTrees()) {
        place.show(tree, store.unpacked(tree, UnpackedTrees.Kind.SHARED, cache));
      }
      copy = files.fetch(place);
      Checkpoints wanted = assignment.task().checkpoints();
      if (wanted != null) {
        restore(wanted, files, place);
      }
    } catch (IOException e) {
      if (FullDisk.caused(e)) {
        FileTrees.delete(place.sandboxFolder());
        FileTrees.delete(place.programFolder());
        cache.close();
        if (store.disk().isNearlyEmpty() || store.disk().cannotHold(files.leastBytes())) {
          throw store.disk().tooSmall();
        }
      }
      throw e;
    }
  }

  /** The sandbox has given the files to the command's user, which must not look like a change. */
  public void handedOver() throws IOException {
    requireNonNull(copy).handedOver();
  }

  /** For a task that has checkpoints. */
  public CheckpointedFolder checkpoints() {
    return requireNonNull(checkpoints);
  }

  /** Stores what the command changed, with the files in the folder {@code logs}. */
  public StoredOutputs storeChanges(Path logs, DeclaredOutputs outputs)
      throws IOException, InterruptedException {
    return requireNonNull(copy).storeChanges(logs, outputs);
  }

  /** A sentence for the outcome if a checkpoint was passed over, or nothing. */
  public String remark() {
    return remark;
  }

  /** Null when the cache is off. */
  public @Nullable CacheUse cacheUse() {
    return cache.figures();
  }

  /** Whether the cache gained so much that the SGA should hear of it before it places another. */
  public boolean grewCache() {
    return cache.addedMuch();
  }

  public void remove() throws IOException {
    try (cache) {
      try {
        FileTrees.delete(scratch);
      } finally {
        if (reserved != null) {
          reserved.release();
        }
      }
    }
  }

  /** Starts from the newest checkpoint that can be had whole. */
  private void restore(Checkpoints wanted, TaskFiles files, Sandbox.Place place)
      throws IOException, InterruptedException {
    checkpoints = requireNonNull(copy).checkpoints(wanted.paths());
    List<String> keys =
        Stream.concat(assignment.earlierAttempts().stream(), wanted.restoreFrom().stream())
            .toList();
    for (String key : keys) {
      try {
        if (restoreFrom(key, checkpoints)) {
          LOG.info("The attempt starts from the checkpoint of attempt {}", key);
          return;
        }
      } catch (StoreException e) {
        remark = "A checkpoint was damaged, and was not used: " + FileFaults.describe(e) + ".";
        LOG.warn("{}", remark);
        copy = files.fetch(place);
        checkpoints = copy.checkpoints(wanted.paths());
      }
    }
  }

  private boolean restoreFrom(String key, CheckpointedFolder folder)
      throws IOException, InterruptedException {
    Path aside = scratch.resolve("replaced");
    return store.retrying(
        () -> {
          Optional<ChangeSet> saved = store.files().results().loadCheckpoint(key);
          if (saved.isPresent()) {
            folder.restore(saved.get(), aside);
            FileTrees.delete(aside);
          }
          return saved.isPresent();
        });
  }
}
