package csgrid.cloud.files.apply;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileTree;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.ImmutableEntry;
import csgrid.cloud.files.TreePath;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Changes as bytes: a version, the folders that lead to them, and each path's two versions. */
final class ChangesCodec {
  private static final int VERSION = 1;

  private ChangesCodec() {}

  static byte[] encode(Changes changes) throws IOException {
    Set<TreePath> folders = new TreeSet<>();
    changes.byPath.keySet().forEach(path -> folders.addAll(path.ancestors()));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(VERSION);
    out.writeLong(changes.replacesUpToMillis);
    out.writeInt(folders.size());
    for (TreePath folder : folders) {
      out.writeUTF(folder.toString());
      write(out, changes.base.find(folder));
    }
    out.writeInt(changes.byPath.size());
    for (PathChange change : changes.byPath.values()) {
      out.writeUTF(change.path.toString());
      write(out, change.before);
      write(out, change.after);
    }
    return bytes.toByteArray();
  }

  static Changes decode(byte[] bytes, Changes.Sender sender) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    if (in.readInt() != VERSION) {
      throw new IOException("The server sent changes in a format that this program does not read");
    }
    long replacesUpToMillis = in.readLong();
    List<FileVersion> folders = new ArrayList<>();
    NavigableMap<TreePath, PathChange> byPath = new TreeMap<>();
    try {
      for (int left = in.readInt(); left > 0; left--) {
        Optional.ofNullable(read(in, TreePath.parse(in.readUTF()))).ifPresent(folders::add);
      }
      for (int left = in.readInt(); left > 0; left--) {
        TreePath path = TreePath.parse(in.readUTF());
        byPath.put(path, new PathChange(path, read(in, path), read(in, path)));
      }
    } catch (IllegalArgumentException e) {
      throw new IOException("The server sent changes that cannot be applied: " + e.getMessage(), e);
    }
    byPath.remove(TreePath.ROOT);
    return new Changes(
        new FileTree(folders), byPath, new SentContents(byPath, sender), replacesUpToMillis);
  }

  private static void write(DataOutputStream out, @Nullable FileVersion version)
      throws IOException {
    out.writeBoolean(version != null);
    if (version != null) {
      Entry entry = version.entry();
      out.writeUTF(entry.kind().name());
      out.writeLong(entry.size());
      out.writeShort(entry.mode());
      out.writeLong(entry.modifiedMillis());
      out.writeUTF(entry.linkTarget());
      version.hash().write(out);
    }
  }

  private static @Nullable FileVersion read(DataInputStream in, TreePath path) throws IOException {
    if (!in.readBoolean()) {
      return null;
    }
    Entry entry =
        ImmutableEntry.of(
            path,
            Entry.Kind.valueOf(in.readUTF()),
            in.readLong(),
            in.readShort() & 0777,
            in.readLong(),
            in.readUTF());
    byte[] hash = new byte[Hash.BYTES];
    in.readFully(hash);
    return new FileVersion(entry, Hash.read(ByteBuffer.wrap(hash)));
  }
}
