package csgrid.cloud.server.graph;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.state.ProjectSnapshot;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a project held when a submission was made: by its snapshot, or else by its disk. */
public final class ProjectContents {
  /** A file system's times may be this coarse. */
  private static final long TICK_MILLIS = 2_000;

  private final long since;

  /** The same moment by the clock that dates the project's files. */
  private final long diskMillis;

  private final @Nullable TreeStore trees;

  /** The snapshot's hash, or the project's path. */
  private final String place;

  private ProjectContents(long since, long diskMillis, @Nullable TreeStore trees, String place) {
    this.since = since;
    this.diskMillis = diskMillis;
    this.trees = trees;
    this.place = place;
  }

  public static ProjectContents of(ProjectSnapshot snapshot, ProjectSnapshots snapshots)
      throws IOException {
    return new ProjectContents(
        snapshot.takenAt(),
        snapshot.diskMillis(),
        snapshots.trees(snapshot.held()),
        snapshot.held().hash());
  }

  public static ProjectContents onDisk(Path project, long now) {
    return new ProjectContents(
        now, ServerState.timeOf(now).toEpochMilli(), null, project.toString());
  }

  /** It has the files of the commands that were delivered before this time. */
  long since() {
    return since;
  }

  /** On a disk, a pattern is taken to match. */
  boolean has(String input) throws IOException {
    return trees != null
        ? trees.unmatched(place, PathPatterns.of(List.of(input))).isEmpty()
        : PathPatterns.isPattern(input) || Files.exists(local(input), NOFOLLOW_LINKS);
  }

  /** Whether it has a file at a path that was modified after a time. */
  boolean hasNewer(String path, Instant time) throws IOException {
    if (trees == null) {
      return Files.isRegularFile(local(path))
          && isAfter(Files.getLastModifiedTime(local(path)).toMillis(), time);
    }
    return trees
        .find(place, TreePath.parse(path))
        .map(FileVersion::entry)
        .filter(file -> file.kind() == Entry.Kind.FILE && isAfter(file.modifiedMillis(), time))
        .isPresent();
  }

  /** A client's clock may be ahead of the server's, and a time in the future proves nothing. */
  private boolean isAfter(long modifiedMillis, Instant time) {
    long ahead = Math.max(0, diskMillis - ServerState.timeOf(since).toEpochMilli());
    return modifiedMillis > time.toEpochMilli() + ahead
        && modifiedMillis <= diskMillis + TICK_MILLIS;
  }

  private Path local(String path) {
    return Path.of(place).resolve(FileNames.toPath(path));
  }
}
