package csgrid.cloud.ssh.tar;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.OpenFolders;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.result.ImmutableRefusal;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Unpacks one untrusted tar into a folder. A cut stream leaves no short file. */
final class TarExtractor {
  private static final int NAME_BYTES = 255;
  private static final int PATH_BYTES = 4000;
  private static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
  private static final Set<StandardOpenOption> NEW_FILE =
      EnumSet.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);

  private final Path root;
  private final TarReader tar;
  private final @Nullable Path top;
  private final Path renamedTop;
  private final LinkRule rule;
  private final OpenFolders open = new OpenFolders();
  private final String partialName =
      ".sga-" + UUID.randomUUID().toString().replace("-", "") + ".part";
  private final byte[] buffer = new byte[128 << 10];
  private final Set<Path> realFolders = new HashSet<>();
  private final Set<Path> newFolders = new HashSet<>();
  private final Set<Path> links = new HashSet<>();
  private final Set<Path> files = new HashSet<>();
  private final Map<Path, TarArchiveEntry> folders = new LinkedHashMap<>();

  private final List<Refusal> refused = new ArrayList<>();

  /** Unpacks the whole tar into the folder, refusing links that may lead out of it. */
  TarExtractor(TarReader tar, Path folder) throws IOException {
    this(tar, folder, null, Paths.get(""), LinkRule.WITHIN_THE_TAR);
  }

  /** Unpacks only what is at or below {@code top}, as {@code renamed}. */
  TarExtractor(TarReader tar, Path folder, @Nullable String top, Path renamed, LinkRule rule)
      throws IOException {
    this.root = (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
    this.tar = tar;
    this.rule = rule;
    this.top = top == null ? null : root.resolve(FileNames.toPath(top));
    this.renamedTop = root.resolve(renamed);
    realFolders.add(root);
  }

  List<Refusal> extract(@Nullable TarArchiveEntry first) throws IOException {
    try {
      return extractFrom(first);
    } catch (IOException e) {
      throw FileFaults.named(e);
    } finally {
      open.close();
    }
  }

  /** The path in its open folder, so that no link is followed that someone swaps in meanwhile. */
  private Path reach(Path path) throws IOException {
    return open.reach(RealPath.exact(path));
  }

  private List<Refusal> extractFrom(@Nullable TarArchiveEntry first) throws IOException {
    for (TarArchiveEntry entry = first; entry != null; entry = tar.next()) {
      String name = tar.name(entry);
      try {
        Path path = resolve(name);
        if (!path.equals(root)) {
          write(entry, path);

        } else if (!entry.isDirectory()) {
          throw new Refused("it would replace the folder itself");
        }
      } catch (Refused e) {
        refused.add(ImmutableRefusal.of(name.replaceAll("^\\./|/$", ""), e.reason));
      }
    }
    for (Map.Entry<Path, TarArchiveEntry> folder : folders.entrySet()) {
      // The owner keeps access, or the next download could not merge into the folder.
      stamp(open.get(RealPath.exact(folder.getKey())).path(), folder.getValue(), 0700);
    }
    return refused;
  }

  private void write(TarArchiveEntry entry, Path path) throws IOException, Refused {
    byte kind = entry.getLinkFlag();
    if (entry.isDirectory()) {
      makeFolder(path);
      if (newFolders.contains(path)) {
        folders.put(path, entry);
      }
    } else if (kind == TarConstants.LF_SYMLINK) {
      writeLink(path, TreePath.parse(tar.name(entry)), tar.linkName(entry));
    } else if (kind == TarConstants.LF_LINK) {
      Path original = resolve(tar.linkName(entry));
      if (!files.contains(original) || !Files.isReadable(reach(original))) {
        throw new Refused("it is a hard link to something that did not come with it");
      }
      try (InputStream in = Files.newInputStream(reach(original), NOFOLLOW_LINKS)) {
        writeFile(entry, path, in);
      }
    } else if (kind == TarConstants.LF_NORMAL || kind == TarConstants.LF_OLDNORM) {
      writeFile(entry, path, tar.content());
    } else {
      throw new Refused("it is not a file, a folder or a link");
    }
  }

  private void writeFile(TarArchiveEntry entry, Path path, InputStream in)
      throws IOException, Refused {
    makeFolder(parentOf(path));
    OptionalLong sparseSize = tar.sparseSize();
    int count = sparseSize.isPresent() ? buffer.length : IOUtils.read(in, buffer);
    // A small file is all here, so with nothing to replace it needs no second name.
    boolean direct = count < buffer.length && isCertainlyNew(path);
    Path draft = direct ? reach(path) : prepare(path);
    FileChannel out = FileChannel.open(draft, NEW_FILE, OWNER_ONLY);
    try {
      try (FileChannel file = out) {
        if (sparseSize.isPresent()) {
          SparseEntry.unpack(in, sparseSize.getAsLong(), file);
        } else {
          while (count > 0) {
            put(file, count);
            count = count < buffer.length ? 0 : IOUtils.read(in, buffer);
          }
        }
        if (!direct && file.size() < file.position()) {
          file.write(ByteBuffer.allocate(1), file.position() - 1);
        }
      }
      try (Handle made =
          open.get(RealPath.exact(parentOf(path))).open(requireNonNull(draft.getFileName()))) {
        stamp(made.path(), entry, 0);
      }
      if (!direct) {
        Files.move(draft, reach(path), ATOMIC_MOVE);
      }
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
    files.add(path);
  }

  /** A whole buffer of zeros becomes a hole, also where the host's tar knows none. */
  private void put(FileChannel file, int count) throws IOException {
    if (count == buffer.length && SparseEntry.isZero(buffer, count)) {
      file.position(file.position() + count);
      return;
    }
    for (ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, count); bytes.hasRemaining(); ) {
      file.write(bytes);
    }
  }

  private boolean isCertainlyNew(Path path) {
    return newFolders.contains(parentOf(path))
        && !files.contains(path)
        && !links.contains(path)
        && !realFolders.contains(path);
  }

  private void writeLink(Path path, TreePath name, String given) throws IOException, Refused {
    checkText(given);
    String target = given.isEmpty() ? null : rule.targetOf(name, given).orElse(null);
    if (target == null) {
      if (Files.isSymbolicLink(path)
          && FileNames.textOf(Files.readSymbolicLink(path)).equals(given)) {
        return;
      }
      throw new Refused("it is a link to '" + given + "', which may lead out of the folder");
    }
    Files.move(
        Files.createSymbolicLink(prepare(path), FileNames.toPath(target)),
        reach(path),
        ATOMIC_MOVE);
    files.remove(path);
    links.add(path);
  }

  /** Makes the parents, and returns where to write until the thing is whole. */
  private Path prepare(Path path) throws IOException, Refused {
    makeFolder(parentOf(path));
    if (Files.isDirectory(reach(path), NOFOLLOW_LINKS)) {
      throw new Refused(shown(path) + " is a folder; move it away and copy again");
    }
    return reach(path).resolveSibling(partialName);
  }

  private void makeFolder(Path folder) throws IOException, Refused {
    if (realFolders.contains(folder)) {
      return;
    }
    makeFolder(parentOf(folder));
    if (!Files.exists(reach(folder), NOFOLLOW_LINKS)) {
      RealPath.exact(folder).makeFolders();
      newFolders.add(folder);
    }
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      String kind = Files.isSymbolicLink(folder) ? "link" : "file";
      throw new Refused(
          shown(folder) + " is a " + kind + ", not a folder; move it away and copy again");
    }
    realFolders.add(folder);
  }

  private String shown(Path path) {
    return "'" + (top == null ? root.relativize(path) : path) + "'";
  }

  private Path parentOf(Path path) {
    Path parent = path.getParent();
    return parent == null ? root : parent;
  }

  private Path resolve(String name) throws Refused {
    List<String> segments = segments(name);
    if (name.startsWith("/")) {
      throw new Refused("an absolute name is outside the folder");
    }
    Path path = root;
    for (String segment : segments) {
      if (segment.equals("..")) {
        throw new Refused("a name with '..' may lead out of the folder");
      } else if (FileNames.toBytes(segment).length > NAME_BYTES) {
        throw new Refused("the name is too long");
      }
      path = path.resolve(FileNames.toPath(segment));
    }
    if (top != null) {
      if (!path.startsWith(top)) {
        throw new Refused("it was not asked for");
      }
      path = renamedTop.resolve(top.relativize(path));
    }
    if (FileNames.toBytes(FileNames.textOf(path)).length > PATH_BYTES) {
      throw new Refused("the path is too long");
    }
    return path;
  }

  private static void checkText(String text) throws Refused {
    if (text.indexOf('\0') >= 0) {
      throw new Refused("the name holds a NUL");
    } else if (text.length() > PATH_BYTES) {
      throw new Refused("the path is too long");
    }
  }

  private static List<String> segments(String text) throws Refused {
    checkText(text);
    List<String> segments = new ArrayList<>(Arrays.asList(text.split("/", -1)));
    segments.removeIf(segment -> segment.isEmpty() || segment.equals("."));
    return segments;
  }

  private static void stamp(Path path, TarArchiveEntry entry, int addedMode) throws IOException {
    Files.setLastModifiedTime(path, entry.getLastModifiedTime());
    Files.setAttribute(path, "unix:mode", (entry.getMode() & 0777) | addedMode);
  }

  private static final class Refused extends Exception {
    private static final long serialVersionUID = 1;

    final String reason;

    Refused(String reason) {
      super(reason, null, false, false);
      this.reason = reason;
    }
  }
}
