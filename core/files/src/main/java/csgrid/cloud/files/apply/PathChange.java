package csgrid.cloud.files.apply;

import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import org.jspecify.annotations.Nullable;

/** What a command did to one path. A null version means that nothing was there. */
final class PathChange {
  final TreePath path;
  final @Nullable FileVersion before;
  final @Nullable FileVersion after;

  PathChange(TreePath path, @Nullable FileVersion before, @Nullable FileVersion after) {
    this.path = path;
    this.before = before;
    this.after = after;
  }

  boolean wasFolder() {
    return before != null && before.isFolder();
  }

  boolean isFolder() {
    return after != null && after.isFolder();
  }

  /** Whether only the mode or the time has changed. */
  boolean keepsContent() {
    return after != null && after.hasContentOf(before);
  }

  /** Whether the same kind of thing is there before and after. */
  boolean keepsKind() {
    return before != null && after != null && before.entry().kind() == after.entry().kind();
  }

  boolean keepsMode() {
    return before != null && after != null && before.entry().mode() == after.entry().mode();
  }
}
