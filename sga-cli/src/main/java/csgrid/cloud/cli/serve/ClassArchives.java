package csgrid.cloud.cli.serve;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.cli.common.Display;
import csgrid.cloud.core.Threads;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.TallyRequest;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the classes that this JVM and its local cloud's executors have listed into archives, from
 * which later ones start sooner. bin/sga asks for the lists while there is no archive.
 */
final class ClassArchives implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClassArchives.class);
  private static final long POLL_MILLIS = 2_000;

  private final Threads watcher = new Threads("archives", 1);
  private final @Nullable String lists = System.getenv("SGA_CLASS_LISTS");
  private @Nullable Process maker;
  private boolean leftRunning;

  /** Does the work in the background, once the lists have the classes that a command needs. */
  void makeAfterFirstCommand(CommandService service) throws ServiceException {
    if (lists == null) {
      return;
    }
    TallyRequest all = new TallyRequest(Selection.ALL, 0, 0);
    long before = service.tally(all).succeeded();
    watcher.repeat(
        () -> POLL_MILLIS,
        () -> {
          try {
            if (service.tally(all).succeeded() > before) {
              begin();
            }
          } catch (IOException | ServiceException e) {
            LOG.debug("No archive of classes is made yet", e);
          }
        });
  }

  private synchronized void begin() throws IOException {
    if (lists != null && maker == null) {
      Path script = Path.of(System.getProperty("sga.home"), "lib", "make-archives.sh");
      maker =
          new ProcessBuilder("nice", "sh", script.toString(), "server", lists)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
    }
  }

  /** A person at a terminal does not wait for it. A script does, and no process outlasts it. */
  void make(Display display) throws IOException, InterruptedException {
    if (lists != null) {
      display.event("Saving what makes later starts quicker. This is done only once");
      begin();
      leftRunning = display.isLive();
      if (!leftRunning) {
        requireNonNull(maker).waitFor();
      }
    }
  }

  /** Gives up what is not done, and removes the lists. */
  @Override
  public void close() throws IOException {
    watcher.end();
    if (leftRunning) {
      return;
    } else if (maker != null) {
      List<ProcessHandle> dumps = maker.descendants().toList();
      maker.destroyForcibly();
      dumps.forEach(ProcessHandle::destroyForcibly);
    }
    if (lists != null) {
      Path start = Path.of(lists);
      Path folder = requireNonNull(start.getParent());
      if (Files.isDirectory(folder)) {
        try (DirectoryStream<Path> own =
            Files.newDirectoryStream(folder, start.getFileName() + ".*")) {
          for (Path list : own) {
            Files.deleteIfExists(list);
          }
        }
      }
    }
  }
}
