package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.pattern.PathFilter;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Linux leaves a file's times alone on most writes through a memory map. */
class MappedWritesTest extends ProjectFixture {
  private final Path tmpfs = Files.createTempDirectory(Path.of("/dev/shm"), "sga-test");

  MappedWritesTest() throws IOException {}

  @AfterEach
  void deleteFromTmpfs() throws IOException {
    FileTrees.delete(tmpfs);
  }

  /** The numbers of other files lead to no sync, to one for each file, and to one for all. */
  @ParameterizedTest
  @CsvSource({"false,10,1", "false,10,70", "false,20000,70", "false,10,2000", "true,10,70"})
  void theNextSnapshotHasEveryWrite(boolean onTmpfs, int size, int others) throws Exception {
    Path project = onTmpfs ? tmpfs : project();
    ByteBuffer map = map(Trees.write(project.resolve("mapped"), new byte[size])).put(0, (byte) 1);
    crowd(project, others);

    for (byte value = 2; value < 5; value++) {
      String tree = store.trees().snapshot(project, PathFilter.all()).hash();
      assertThat(store.trees().open(tree, TreePath.of("mapped")).read()).isEqualTo(value - 1);
      map.put(0, value);
    }
  }

  @Test
  void aCommandsWriteOnTmpfsIsReturned() throws Exception {
    crowd(project(), 20);
    TreeCheckout checkout = store.trees().checkout(snapshot(), tmpfs);

    ByteBuffer map = map(tmpfs.resolve("crowd/7"));
    map.put(0, (byte) (map.get(0) + 1));

    assertThat(checkout.storeChanges(local("no-logs")).changed())
        .map(Entry::path)
        .containsExactly(TreePath.of("project/crowd/7"));
  }

  @Test
  void theUsersWriteWhileAResultIsFetchedIsAClash() throws Exception {
    Path file = Trees.write(project().resolve("data"), "old");
    ByteBuffer map = map(file).put(0, (byte) 'O');
    Changes changes = run(snapshot(), "seq 9000 >data");
    results.beforeEachRequest((operation, name) -> map.put(0, (byte) 'B'));

    assertThat(clashes(apply(changes))).containsExactly("data");
    assertThat(file).hasContent("Bld");
  }

  private static ByteBuffer map(Path file) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      return open.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1);
    }
  }
}
