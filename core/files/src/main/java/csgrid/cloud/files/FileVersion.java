package csgrid.cloud.files;

import org.jspecify.annotations.Nullable;

/** One state of a file, folder or link: its entry, and the hash that names its content. */
public final class FileVersion {
  private final Entry entry;
  private final Hash hash;

  /** The hash is the one that {@link ContentHash} defines. */
  public FileVersion(Entry entry, Hash hash) {
    this.entry = entry;
    this.hash = hash;
  }

  public Entry entry() {
    return entry;
  }

  public Hash hash() {
    return hash;
  }

  public boolean isFolder() {
    return entry.kind() == Entry.Kind.FOLDER;
  }

  /** Compares everything but the path, the mode and the time. */
  public boolean hasContentOf(@Nullable FileVersion other) {
    return other != null
        && entry.kind() == other.entry.kind()
        && entry.size() == other.entry.size()
        && hash.equals(other.hash)
        && linksTo(other.entry.linkTarget());
  }

  /** Whether going from {@code old} to this is a change. Only a file's time counts. */
  public boolean differsFrom(@Nullable FileVersion old) {
    return old == null
        || !hasContentOf(old)
        || entry.mode() != old.entry.mode()
        || (entry.kind() == Entry.Kind.FILE
            && entry.modifiedMillis() != old.entry.modifiedMillis());
  }

  /** Java cannot make a link with a doubled slash, which means the same as a single one. */
  public boolean linksTo(String target) {
    String own = entry.linkTarget();
    return own.equals(target) || own.replaceAll("/+", "/").equals(target.replaceAll("/+", "/"));
  }
}
