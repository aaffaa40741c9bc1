package csgrid.cloud.store.result;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.format.TreeRecord;
import java.util.HashSet;
import java.util.Set;

/**
 * Bounds the memory that one result costs the server. A result is counted as it is written and
 * again as it is read, so that a node and the server refuse the same ones.
 */
public final class ResultBudget {
  public static final int MAX_BYTES = 64 << 20;
  public static final int MAX_OUTCOME_BYTES = 1 << 20;
  public static final int MAX_ENTRIES = 250_000;
  public static final int MAX_PATH_CHARACTERS = 32_000_000;

  /** Publishing makes missing parents, so a few deep paths could stand for millions of entries. */
  private final Set<TreePath> folders = new HashSet<>();

  private int entries;
  private long characters;

  static void checkBytes(long bytes) throws StoreException {
    if (bytes > MAX_BYTES) {
      throw exceeded("is larger than " + (MAX_BYTES >> 20) + " MiB");
    }
  }

  void count(TreeRecord change) throws StoreException {
    Layout.checkDepth(change.path);
    boolean isFolder =
        change instanceof TreeRecord.Put && ((TreeRecord.Put) change).item.isFolder();
    if (!isFolder || folders.add(change.path)) {
      count(change.path.toString());
    } else {
      count("");
    }
    for (TreePath at = change.path.parent(); at.depth() > 0 && folders.add(at); at = at.parent()) {
      count(at.toString());
    }
  }

  void count(String path) throws StoreException {
    characters += path.length();
    if (++entries > MAX_ENTRIES) {
      throw exceeded("has more than " + MAX_ENTRIES + " entries");
    } else if (characters > MAX_PATH_CHARACTERS) {
      throw exceeded("has more than " + MAX_PATH_CHARACTERS + " characters of paths");
    }
  }

  private static StoreException exceeded(String how) {
    return new StoreException(
        "its list of changes " + how + "; have the command put its files in an archive");
  }
}
