package csgrid.cloud.files.apply;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import org.jspecify.annotations.Nullable;

/** What is to be done at one path: first to what is there, and then to what takes its place. */
final class Step {
  /** How what is there makes way. */
  enum Clearing {
    NONE,
    KEEP_ASIDE,
    REMOVE_EMPTY_FOLDER
  }

  /** What is there afterwards. */
  enum Action {
    NOTHING,
    MAKE_FOLDER,
    WRITE,
    /** What is there stays, with another mode or time. */
    ADJUST
  }

  final TreePath path;
  final @Nullable FileStatus found;
  final Clearing clearing;
  final Action action;
  private final @Nullable Entry wanted;

  Step(
      TreePath path,
      @Nullable FileStatus found,
      Clearing clearing,
      Action action,
      @Nullable Entry wanted) {
    this.path = path;
    this.found = found;
    this.clearing = clearing;
    this.action = action;
    this.wanted = wanted;
  }

  /** Only for a step that leaves something. */
  Entry wanted() {
    return requireNonNull(wanted);
  }

  boolean foundFolder() {
    return found != null && found.isFolder();
  }

  Step clearingBy(Clearing other) {
    return new Step(path, found, other, action, wanted);
  }
}
