package csgrid.cloud.store.result;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.store.content.LocalFile;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Notes what a command left that cannot be read, so that the rest can still be returned. */
public final class UnreadPaths implements LocalFile.Faults {
  public final List<Refusal> refused = new ArrayList<>();

  /** Those of them that held data. */
  public final List<Refusal> lost = new ArrayList<>();

  private final Set<String> names = new HashSet<>();
  private final Path folder;

  public UnreadPaths(Path folder) {
    this.folder = folder;
  }

  @Override
  public void accept(Path file, IOException fault) {
    lost.add(refuse(file, FileFaults.describe(fault)));
  }

  @Override
  public void special(Path file) {
    refuse(file, "it is a FIFO, socket or device, and only files, folders and links are copied");
  }

  /** Nothing, if the command has put something else in the place of its folder. */
  public List<LocalFile> inFolder(List<LocalFile> scanned) {
    if (scanned.isEmpty() || scanned.get(0).status.isFolder()) {
      return scanned;
    }
    accept(folder, new StoreException("the sandbox is no longer a folder"));
    return Collections.emptyList();
  }

  /** The old paths that are known to be gone. What could not be read may still be there. */
  public List<TreePath> removed(Collection<TreePath> old, Set<TreePath> present, TreePath top) {
    List<TreePath> removed = new ArrayList<>();
    for (TreePath path : old) {
      if (!present.contains(path) && !hides(path, top)) {
        removed.add(path);
      }
    }
    return removed;
  }

  private Refusal refuse(Path file, String reason) {
    String name = FileNames.textOf(folder.relativize(file));
    names.add(name);
    String shown = FileNames.isUtf8(name) ? name : FileNames.printable(name);
    Refusal refusal = ImmutableRefusal.of(name.isEmpty() ? "." : shown, reason);
    refused.add(refusal);
    return refusal;
  }

  private boolean hides(TreePath path, TreePath top) {
    for (TreePath at = path; at.depth() > top.depth(); at = at.parent()) {
      if (names.contains(at.below(top))) {
        return true;
      }
    }
    return names.contains("");
  }
}
