package csgrid.cloud.store.content;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileMetadata;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.object.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes a tree to an empty local folder. */
public final class TreeWriter {
  private TreeWriter() {}

  /**
   * Writes the items, which come parents first.
   *
   * @param readOnly lets large files that are equal in all but their path become hard links, as an
   *     image's often were
   */
  public static void fill(
      Containers source, Workers workers, Collection<Item> items, Path folder, boolean readOnly)
      throws IOException {
    Map<Path, Item> files = new LinkedHashMap<>();
    Map<List<Object>, Path> firsts = new HashMap<>();
    Map<Path, Path> twins = new HashMap<>();
    Deque<Map.Entry<Path, Entry>> folders = new ArrayDeque<>();
    for (Item item : items) {
      Entry entry = item.entry;
      Path local = folder.resolve(FileNames.toPath(item.path().below(Layout.TREE_TOP)));
      if (item.isFolder()) {
        folders.push(new AbstractMap.SimpleEntry<>(Files.createDirectory(local), entry));
      } else if (entry.kind() == Entry.Kind.LINK) {
        FileMetadata.makeLink(local, entry);
      } else {
        List<Object> key = Arrays.asList(item.content.hash, entry.at(TreePath.ROOT));
        Path first =
            readOnly && entry.size() > Layout.MAX_PACKED_BYTES
                ? firsts.putIfAbsent(key, local)
                : null;
        if (first == null) {
          files.put(local, item);
        } else {
          twins.put(local, first);
        }
      }
    }
    LocalFile.Faults fail =
        (file, fault) -> {
          throw LocalFiles.naming("fetch", folder.relativize(file), fault);
        };
    new Unpacker(source, workers, fail).write(files);
    for (Map.Entry<Path, Path> twin : twins.entrySet()) {
      Files.createLink(twin.getKey(), twin.getValue());
    }
    for (Map.Entry<Path, Item> file : files.entrySet()) {
      FileMetadata.set(file.getKey(), file.getValue().entry);
    }
    for (Map.Entry<Path, Entry> made : folders) {
      FileMetadata.set(made.getKey(), made.getValue());
    }
  }
}
