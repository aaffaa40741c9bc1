package csgrid.cloud.server.remote;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.api.ServiceException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Lets one of an account's clients at a time write a project's results. */
final class WritingTurns {
  /** A file's locks belong to the whole process, so its threads take turns first. */
  private static final Object PROCESS = new Object();

  private final Path folder;

  interface Work<T> {
    T run() throws ServiceException;
  }

  WritingTurns(Path folder) {
    this.folder = folder;
  }

  <T> T take(List<String> projects, Work<T> work) throws ServiceException {
    synchronized (PROCESS) {
      FileChannel held = lock(projects);
      try {
        return work.run();
      } finally {
        IOUtils.closeQuietly(held);
      }
    }
  }

  /** Each project has a byte of the file. They are taken in order, so no two clients deadlock. */
  private @Nullable FileChannel lock(List<String> projects) {
    FileChannel channel = null;
    try {
      Files.createDirectories(folder);
      channel =
          FileChannel.open(
              PrivateFiles.file(folder.resolve("writing.lock")), StandardOpenOption.WRITE);
      for (int place :
          projects.stream().mapToInt(each -> each.hashCode() >>> 2).sorted().distinct().toArray()) {
        channel.lock(place, 1, false);
      }
    } catch (IOException noLocksHere) {
      // Some clusters' homes have no locks, and a lone client needs none.
    }
    return channel;
  }
}
