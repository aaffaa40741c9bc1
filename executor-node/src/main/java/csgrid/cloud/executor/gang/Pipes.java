package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.files.disk.FileTrees;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Named pipes between the executor and a sandbox, which needs no more than a shell to use them. The
 * sandbox sees their folder read-only, so it cannot put anything in their place.
 */
final class Pipes {
  private final ResourceScope scope;
  private final Path folder;

  private Pipes(ResourceScope scope, Path folder) {
    this.scope = scope;
    this.folder = folder;
  }

  /** They go when the scope closes, which also frees whoever waits to open one. */
  static Pipes make(ResourceScope scope, Path folder, String... names) throws IOException {
    List<String> command = new ArrayList<>(List.of(Programs.find("mkfifo"), "-m", "666"));
    command.addAll(List.of(names));
    Process mkfifo =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String complaint = new String(mkfifo.getInputStream().readAllBytes(), UTF_8);
    if (mkfifo.onExit().join().exitValue() != 0) {
      throw new IOException("cannot make named pipes in " + folder + ": " + complaint.strip());
    }
    scope.hold(() -> remove(folder, names));
    return new Pipes(scope, folder);
  }

  /** The same in a new folder, which goes with them. */
  static Pipes makeFolder(ResourceScope scope, Path folder, String... names) throws IOException {
    Pipes pipes = make(scope, GangFolder.createFolder(folder), names);
    scope.hold(() -> FileTrees.delete(folder));
    return pipes;
  }

  /** Waits for a writer. */
  FileChannel reader(String name) throws IOException {
    return scope.hold(FileChannel.open(folder.resolve(name), READ));
  }

  /** Waits for a reader. */
  FileChannel writer(String name) throws IOException {
    return scope.hold(FileChannel.open(folder.resolve(name), WRITE));
  }

  /** Waits for nobody, and keeps the pipe from ever seeming finished. */
  FileChannel bothEnds(String name) throws IOException {
    return scope.hold(FileChannel.open(folder.resolve(name), READ, WRITE));
  }

  static void write(FileChannel pipe, byte[] bytes) throws IOException {
    for (ByteBuffer left = ByteBuffer.wrap(bytes); left.hasRemaining(); ) {
      pipe.write(left);
    }
  }

  /** Returns false if nobody reads the pipe any more. */
  static boolean offer(FileChannel pipe, byte[] bytes) {
    try {
      write(pipe, bytes);
      return true;
    } catch (IOException broken) {
      return false;
    }
  }

  static void write(FileChannel pipe, String text) throws IOException {
    write(pipe, text.getBytes(UTF_8));
  }

  @SuppressWarnings("try") // Being open is all that is asked of it.
  private static void remove(Path folder, String... names) throws IOException {
    for (String name : names) {
      try (Closeable waker = FileChannel.open(folder.resolve(name), READ, WRITE)) {
        Files.delete(folder.resolve(name));
      }
    }
  }
}
