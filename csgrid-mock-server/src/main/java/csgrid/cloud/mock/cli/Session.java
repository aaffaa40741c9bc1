package csgrid.cloud.mock.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csbase.server.plugin.service.sgaservice.SGADaemonException;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Sga;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A mock server for the length of one {@code sga} command, with the cloud it may have started. */
final class Session implements AutoCloseable {
  private static final String CONNECTOR = "azure";

  private final Interruption interruption;
  private final Display display;
  private final Distribution distribution = Distribution.locate();
  private final Path folder = Files.createTempDirectory("sga-").toRealPath();
  private @Nullable MockServer server;
  private @Nullable LocalCloud cloud;

  Session(Interruption interruption, Display display) throws IOException, Failure {
    this.interruption = interruption;
    this.display = display;
  }

  /** A temporary folder, which goes with the session. */
  Path folder() {
    return folder;
  }

  MockServer server() throws IOException {
    if (server == null) {
      server =
          MockServer.builder(folder.resolve("server"))
              .plugins(distribution.plugins())
              .allowEarlierCommands()
              .copyLinks()
              .open();
    }
    return server;
  }

  LocalCloud startCloud(Duration bootDelay) throws IOException {
    display.event("Starting a local cloud");
    cloud =
        LocalCloud.builder(folder.resolve("cloud"))
            .executor(distribution.executor())
            .bootDelay(bootDelay)
            .progress(display::event)
            .start();
    return cloud;
  }

  Sga startSga(Properties settings) throws IOException, SGADaemonException, InterruptedException {
    display.event("Starting the " + CONNECTOR + " plugin");
    return server().startSga(CONNECTOR, settings);
  }

  @Override
  public void close() throws IOException {
    interruption.beginCleanUp();
    if (interruption.happened()) {
      display.event("Interrupted. Cleaning up");
    }
    try {
      stopServer();
    } finally {
      try {
        if (cloud != null) {
          cloud.close();
        }
      } finally {
        delete(folder);
      }
    }
  }

  /** Trouble here is told but not thrown, so that it cannot hide a command's result. */
  private void stopServer() {
    if (server == null) {
      return;
    }
    try {
      server.shutdown();
    } catch (SGADaemonException e) {
      display.event("Warning: " + Failure.describe(e));
    }
    server.violations().forEach(breach -> display.event("Warning: a plugin broke " + breach));
  }

  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
      // A command may have left a folder that even its owner cannot enter.
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      try (Stream<Path> children = Files.list(path)) {
        for (Path child : children.toList()) {
          delete(child);
        }
      }
    }
    Files.deleteIfExists(path);
  }
}
