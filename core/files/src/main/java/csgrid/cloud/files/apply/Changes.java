package csgrid.cloud.files.apply;

import csgrid.cloud.files.ContentHash;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileTree;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathPatterns;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a command changed in a snapshot, ready to be applied to a folder that may have changed too.
 * docs/internals/applying.md gives the rules.
 *
 * <p>Applying is safe to repeat, also after a crash, and is on the disk when it returns. Within one
 * JVM, calls that touch the same paths wait for each other. An {@link IOException} means that the
 * content could not be fetched or the disk failed, and that the call should be repeated.
 */
public final class Changes {
  /** Where the bytes of the command's files come from. */
  public interface Contents {
    /**
     * Writes the command's version of each path to a new, private local file.
     *
     * @return the paths whose content is lost for good, with the reasons
     */
    Map<TreePath, String> write(Map<TreePath, Path> targets) throws IOException;

    /** The command's version of a file, from an offset on. */
    InputStream open(TreePath path, long offset) throws IOException;
  }

  /** How a client has its server call {@link #sendContents}. */
  public interface Sender {
    InputStream send(List<TreePath> paths) throws IOException;
  }

  /** A file's content is lost for good, so that asking again is of no use. */
  public static final class LostException extends IOException {
    private static final long serialVersionUID = 1L;

    public LostException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }

  /** It need hold only the changed paths and their folders. */
  final FileTree base;

  final NavigableMap<TreePath, PathChange> byPath;
  final Contents contents;

  /** See {@link #replacingOlderThan}. */
  final long replacesUpToMillis;

  Changes(
      FileTree base,
      NavigableMap<TreePath, PathChange> byPath,
      Contents contents,
      long replacesUpToMillis) {
    this.base = base;
    this.byPath = byPath;
    this.contents = contents;
    this.replacesUpToMillis = replacesUpToMillis;
  }

  /**
   * Compares what a command left with its snapshot. Missing parents are added, a removed folder
   * stands for all that it held, and whatever equals the snapshot is dropped.
   *
   * @throws IllegalArgumentException if something is written below a file or link
   */
  public static Changes of(
      FileTree base,
      Collection<FileVersion> written,
      Collection<TreePath> removed,
      Contents contents) {
    Map<TreePath, FileVersion> left = withParents(base, written);
    NavigableMap<TreePath, PathChange> changes = new TreeMap<>();
    Set<TreePath> emptied = new TreeSet<>(removed);
    left.forEach(
        (path, version) -> {
          if (version.differsFrom(base.find(path))) {
            changes.put(path, new PathChange(path, base.find(path), version));
          }
          if (!version.isFolder()) {
            emptied.add(path);
          }
        });
    TreePath last = null;
    for (TreePath top : emptied) {
      if (last == null || !top.startsWith(last)) {
        last = top;
        base.subtree(top).stream()
            .filter(path -> !left.containsKey(path))
            .forEach(path -> changes.put(path, new PathChange(path, base.find(path), null)));
      }
    }
    return new Changes(base, changes, contents, Long.MIN_VALUE);
  }

  /** The inverse of {@link #encode}. What the sender gives is checked against the files' hashes. */
  public static Changes decode(byte[] encoded, Sender sender) throws IOException {
    return ChangesCodec.decode(encoded, sender);
  }

  /** Everything but the files' bytes, for a client that applies the changes on its own disk. */
  public byte[] encode() throws IOException {
    return ChangesCodec.encode(this);
  }

  /** Writes what a {@link Sender} must give for some of the changed files. */
  public void sendContents(List<TreePath> paths, OutputStream out) throws IOException {
    SentContents.send(this, paths, out);
  }

  /** The command's version of a path, unless it deleted the path or left it alone. */
  public Optional<FileVersion> written(TreePath path) {
    return Optional.ofNullable(byPath.get(path)).map(change -> change.after);
  }

  /** The version that a changed path had, if it had one. */
  public Optional<FileVersion> before(TreePath path) {
    return Optional.ofNullable(byPath.get(path)).map(change -> change.before);
  }

  public Contents contents() {
    return contents;
  }

  /**
   * A file or link that the command was not given, and that has not changed since this moment, is
   * then no clash: it goes aside. Such is the output of a pipeline's last run.
   */
  public Changes replacingOlderThan(long millis) {
    return new Changes(base, byPath, contents, millis);
  }

  public Changes at(Predicate<TreePath> wanted) {
    return keeping(change -> wanted.test(change.path));
  }

  /** The bytes of a file that is {@link #written}, from an offset on. */
  public InputStream open(TreePath path, long offset) throws IOException {
    if (!written(path).filter(file -> file.entry().kind() == Entry.Kind.FILE).isPresent()) {
      throw new LostException("The command wrote no file '" + path + "'", null);
    }
    return contents.open(path, offset);
  }

  public boolean isEmpty() {
    return byPath.isEmpty();
  }

  /** The changed paths, parents first. */
  public SortedSet<TreePath> paths() {
    return Collections.unmodifiableSortedSet(byPath.navigableKeySet());
  }

  /** The changes at or below some paths, and the new folders that lead to them. */
  public Changes within(Collection<TreePath> paths) {
    Set<TreePath> tops = new HashSet<>(paths);
    Set<TreePath> above = new HashSet<>();
    paths.forEach(path -> above.addAll(path.ancestors()));
    return keeping(
        change ->
            tops.contains(TreePath.ROOT)
                || tops.contains(change.path)
                || !Collections.disjoint(tops, change.path.ancestors())
                || (above.contains(change.path) && change.isFolder()));
  }

  /** The changes that patterns match, and the new folders that lead to them. */
  public Changes within(PathPatterns patterns) {
    return within(byPath.keySet().stream().filter(patterns::matches).collect(Collectors.toList()));
  }

  /** Everything but the changes that patterns match, and the new folders that held only those. */
  public Changes without(PathPatterns patterns) {
    Set<TreePath> leading = new HashSet<>();
    Set<TreePath> needed = new HashSet<>();
    for (TreePath path : byPath.descendingKeySet()) {
      boolean onlyLeads = leading.contains(path) && !before(path).isPresent();
      if (patterns.matches(path) || (onlyLeads && !needed.contains(path))) {
        leading.add(path.parent());
      } else {
        needed.add(path);
        needed.add(path.parent());
      }
    }
    return keeping(change -> needed.contains(change.path));
  }

  /** Everything but the changes at or below a path. */
  public Changes without(TreePath top) {
    return keeping(change -> !change.path.startsWith(top));
  }

  public Changes withoutDeletions() {
    return keeping(change -> change.after != null);
  }

  /**
   * Applies each change unless the project's version of its path has changed meanwhile.
   *
   * @param aside a folder outside the project, for the files that the command deleted
   */
  public ApplyReport applyTo(RealPath project, Path aside) throws IOException {
    return apply(project, aside, false);
  }

  /** The project's own path may lead through links. */
  public ApplyReport applyTo(Path project, Path aside) throws IOException {
    return applyTo(RealPath.ofFolder(project), aside);
  }

  /**
   * Does what {@link #applyTo} on each in turn would, with far fewer waits for the disk. After a
   * failure, any of them may have been applied.
   */
  public static List<ApplyReport> applyAll(List<Changes> all, RealPath project, List<Path> asides)
      throws IOException {
    return ApplyBatch.apply(all, project, asides, false);
  }

  public static List<ApplyReport> applyAll(List<Changes> all, Path project, List<Path> asides)
      throws IOException {
    return applyAll(all, RealPath.ofFolder(project), asides);
  }

  /** Applies every change. The project's own versions that are in the way go aside too. */
  public ApplyReport forceOnto(RealPath project, Path aside) throws IOException {
    return apply(project, aside, true);
  }

  public ApplyReport forceOnto(Path project, Path aside) throws IOException {
    return forceOnto(RealPath.ofFolder(project), aside);
  }

  /** Writes the command's versions into a folder, which is made if need be. It replaces nothing. */
  public ApplyReport writeInto(Path folder) throws IOException {
    return writeInto(
        RealPath.ofFolder(Files.exists(folder) ? folder : Files.createDirectories(folder)));
  }

  public ApplyReport writeInto(RealPath folder) throws IOException {
    List<FileVersion> versions = new ArrayList<>();
    for (PathChange change : byPath.values()) {
      if (change.after != null && !(change.keepsContent() && change.keepsMode())) {
        versions.add(change.after);
      }
    }
    NavigableMap<TreePath, PathChange> fresh = new TreeMap<>();
    withParents(base, versions)
        .forEach((path, version) -> fresh.put(path, new PathChange(path, null, version)));
    if (!Files.exists(folder.path())) {
      folder.makeFolders();
    }
    // With no base, nothing is deleted, so nothing goes aside.
    return new Changes(base, fresh, contents, Long.MIN_VALUE).applyTo(folder, folder.path());
  }

  private ApplyReport apply(RealPath project, Path aside, boolean force) throws IOException {
    return ApplyBatch.apply(
            Collections.singletonList(this), project, Collections.singletonList(aside), force)
        .get(0);
  }

  private Changes keeping(Predicate<PathChange> wanted) {
    NavigableMap<TreePath, PathChange> kept = new TreeMap<>(byPath);
    kept.values().removeIf(wanted.negate());
    return new Changes(base, kept, contents, replacesUpToMillis);
  }

  private static Map<TreePath, FileVersion> withParents(
      FileTree base, Collection<FileVersion> written) {
    Map<TreePath, FileVersion> all = new HashMap<>();
    written.forEach(version -> all.put(version.entry().path(), version));
    all.remove(TreePath.ROOT);
    for (FileVersion version : written) {
      TreePath at = version.entry().path().parent();
      for (; at.depth() > 0 && !all.containsKey(at); at = at.parent()) {
        FileVersion old = base.find(at);
        Entry folder = Entry.folder(at, 0755, version.entry().modifiedMillis());
        all.put(
            at, old != null && old.isFolder() ? old : new FileVersion(folder, ContentHash.EMPTY));
      }
      FileVersion parent = all.get(at);
      if (parent != null && !parent.isFolder()) {
        throw new IllegalArgumentException(
            "'" + version.entry().path() + "' lies below a file or link");
      }
    }
    return all;
  }
}
