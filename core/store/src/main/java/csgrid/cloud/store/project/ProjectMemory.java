package csgrid.cloud.store.project;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.store.format.ChangeReader;
import csgrid.cloud.store.format.ChangeWriter;
import csgrid.cloud.store.format.Frames;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.TreeRecord;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the last snapshot of a folder held, so that the next reads only what has changed. */
public final class ProjectMemory {
  public static final ProjectMemory NONE = new ProjectMemory(null, Collections.emptyMap());

  /** Older files have none, and hold statuses that were trusted too soon. */
  private static final long VERSION = 2;

  final @Nullable String tree;
  final Map<TreePath, Known> files;

  ProjectMemory(@Nullable String tree, Map<TreePath, Known> files) {
    this.tree = tree;
    this.files = files;
  }

  /** Anything but a whole file that {@link #save} wrote is no memory, which only costs time. */
  public static ProjectMemory load(Path file) {
    try {
      ByteBuffer in = Frames.openWhole(Files.readAllBytes(file));
      if (in.getLong() != VERSION) {
        return NONE;
      }
      String tree = Hash.read(in).toString();
      ChangeReader records = new ChangeReader(in, Layout.TREE_TOP);
      Map<TreePath, Known> files = new HashMap<>();
      while (records.hasNext()) {
        Item item = ((TreeRecord.Put) records.next()).item;
        files.put(item.path(), new Known(item, in.get() == 0 ? null : FileStatus.read(in)));
      }
      return new ProjectMemory(tree, files);
    } catch (IOException unusable) {
      return NONE;
    }
  }

  public void save(Path file) throws IOException {
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(payload);
    out.writeLong(VERSION);
    Hash.parse(tree()).write(out);
    for (Known known : files.values()) {
      ChangeWriter.write(out, Layout.TREE_TOP, new TreeRecord.Put(known.item));
      out.writeBoolean(known.status != null);
      if (known.status != null) {
        known.status.write(out);
      }
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      PrivateFiles.folder(folder);
    }
    DurableFiles.write(file, Frames.wrap(payload.toByteArray()));
  }

  public String tree() {
    return requireNonNull(tree);
  }

  public int size() {
    return files.size();
  }

  public Stream<Entry> entries() {
    return files.values().stream().map(known -> known.item.entry);
  }

  /** One entry of the snapshot. */
  static final class Known {
    final Item item;

    /** While the file has this status, it has that content. Null if its status proves nothing. */
    final @Nullable FileStatus status;

    Known(Item item, @Nullable FileStatus status) {
      this.item = item;
      this.status = status;
    }
  }
}
