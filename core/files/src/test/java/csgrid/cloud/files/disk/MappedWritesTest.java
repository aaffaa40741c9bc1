package csgrid.cloud.files.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappedWritesTest {
  private static final int SIZE = 48 << 20;

  @Test
  void aWriteThatHasSetTheTimesIsAwaitedAndTheWaitLeavesNoTrace(@TempDir Path dir)
      throws Exception {
    RealPath file = RealPath.of(Files.createFile(dir.resolve("f")));
    try (RandomAccessFile open = new RandomAccessFile(file.path().toFile(), "rw");
        OpenFolders folders = new OpenFolders()) {
      open.setLength(SIZE);
      Files.setLastModifiedTime(file.path(), FileTime.fromMillis(0));
      FileChannel channel = open.getChannel();
      ByteBuffer bytes = ByteBuffer.allocateDirect(SIZE).put(SIZE - 1, (byte) 1);
      FutureTask<Integer> write = new FutureTask<>(() -> channel.write(bytes, 0));
      new Thread(write).start();
      while (FileStatus.of(file.path()).modifiedMillis() == 0 && !write.isDone()) {
        Thread.onSpinWait();
      }
      FileStatus during = file.status();

      assertThat(MappedWrites.awaitWrites(file, folders)).isTrue();

      open.seek(SIZE - 1);
      assertThat(open.read()).isEqualTo(1);
      assertThat(write.get()).isEqualTo(SIZE);
      assertThat(file.status().modifiedMillis()).isEqualTo(during.modifiedMillis());
      FileStatus after = file.status();
      MappedWrites.awaitWrites(file, folders);
      assertThat(file.status().isSameAs(after)).isTrue();
    }
  }
}
