package csgrid.cloud.server.tes;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.server.tes.storage.Locations;
import csgrid.cloud.server.users.Grants;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.TreeBuilder;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredFilesTest {
  @Test
  void aChangeThatKeepsSizeAndTimeIsSeen(@TempDir Path folder) throws IOException {
    Path input = folder.toRealPath().resolve("input");
    Grants grants = new Grants(List.of(input.getParent()), List.of());
    try (FileStore store = new FileStore(new InMemoryObjectStore(), new InMemoryObjectStore());
        Locations locations = new Locations(List.of())) {
      StoredFiles files = new StoredFiles(store.trees());
      for (int version = 100; version < 150; version++) {
        Files.setLastModifiedTime(Files.writeString(input, "" + version), FileTime.fromMillis(0));
        TreeBuilder tree = store.trees().newTree(null);

        files.add(
            locations.find(input.toString(), grants),
            tree,
            TreePath.of("in/file"),
            System.currentTimeMillis());

        assertThat(store.trees().open(tree.save(), TreePath.of("in/file")))
            .hasContent("" + version);
      }
    }
  }

  @Test
  void aWriteThroughAMemoryMapIsSeen(@TempDir Path folder) throws IOException {
    Path input = Files.writeString(folder.toRealPath().resolve("input"), "0");
    Grants grants = new Grants(List.of(input.getParent()), List.of());
    try (FileStore store = new FileStore(new InMemoryObjectStore(), new InMemoryObjectStore());
        Locations locations = new Locations(List.of());
        FileChannel open = FileChannel.open(input, READ, WRITE)) {
      StoredFiles files = new StoredFiles(store.trees());
      MappedByteBuffer map = open.map(FileChannel.MapMode.READ_WRITE, 0, 1);
      for (char digit : "123".toCharArray()) {
        map.put(0, (byte) digit);
        await().until(() -> FileStatus.of(input).showsWritesAfter(System.currentTimeMillis()));

        String tree = files.treeOf(locations.find("" + input, grants), System.currentTimeMillis());

        assertThat(store.trees().open(tree, Sources.LONE_FILE)).hasContent("" + digit);
      }
    }
  }
}
