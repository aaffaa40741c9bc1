package csgrid.cloud.local.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.MissingPrerequisiteException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/** Installs locked sets of npm packages into the user's cache, each once. */
public final class NodePackages {
  private static final Duration INSTALL_LIMIT = Duration.ofMinutes(15);

  /** A file lock keeps other processes out, but not other threads. */
  private static final Object INSTALLING = new Object();

  private final Map<String, String> environment;
  private final Consumer<String> progress;

  /** Programs and the cache are found through {@code environment}. */
  public NodePackages(Map<String, String> environment, Consumer<String> progress) {
    this.environment = Map.copyOf(environment);
    this.progress = progress;
  }

  public Path node() throws MissingPrerequisiteException {
    return require("node");
  }

  /**
   * Returns a folder whose {@code node_modules} holds what the class path's {@code
   * npm/NAME/package-lock.json} lists.
   */
  public Path install(String name) throws IOException {
    String lock = Resources.text("/npm/" + name + "/package-lock.json");
    String edition = UUID.nameUUIDFromBytes(lock.getBytes(UTF_8)).toString().substring(0, 8);
    Path folder = cache().resolve(name + "-" + edition);
    if (isInstalled(folder)) {
      return folder;
    }
    Path npm = require("npm");
    try {
      Files.createDirectories(cache());
    } catch (IOException e) {
      throw new IOException(
          "Cannot create the cache " + cache() + ". Set XDG_CACHE_HOME to a writable folder.", e);
    }
    synchronized (INSTALLING) {
      try (FileChannel guard =
          FileChannel.open(
              cache().resolve(name + ".lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE)) {
        guard.lock();
        if (!isInstalled(folder)) {
          progress.accept("Installing " + name + " into " + folder + " (first use only)");
          installInto(folder, name, lock, npm);
        }
      }
    }
    return folder;
  }

  /** The folder appears by one rename, so an interrupted install is never taken for a whole one. */
  private void installInto(Path folder, String name, String lock, Path npm) throws IOException {
    Path draft = cache().resolve(name + ".partial");
    FileTrees.delete(draft);
    Files.createDirectory(draft);
    Files.writeString(draft.resolve("package-lock.json"), lock);
    Files.writeString(
        draft.resolve("package.json"), Resources.text("/npm/" + name + "/package.json"));
    List<String> command =
        List.of(
            npm.toString(),
            "ci",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--no-update-notifier");
    Path log = cache().resolve(name + ".log");
    try (ChildProcess install = ChildProcess.start(command, draft, environment, log)) {
      if (!install.awaitExit(INSTALL_LIMIT) || install.exitCode() != 0) {
        throw new IOException(
            "npm could not install %s. Check that it reaches its registry, then try again. From %s:%n%s"
                .formatted(name, log, install.lastOutput()));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while installing " + name);
    }
    FileTrees.delete(folder);
    Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
  }

  private static boolean isInstalled(Path folder) {
    return Files.isDirectory(folder.resolve("node_modules"));
  }

  private Path cache() {
    return Folders.cache(environment);
  }

  private Path require(String program) throws MissingPrerequisiteException {
    return SearchPath.find(program, environment)
        .orElseThrow(
            () ->
                new MissingPrerequisiteException(
                    "The local cloud needs "
                        + program
                        + ", which is not on PATH. Install Node.js 20 or later with npm: from"
                        + " https://nodejs.org, or with 'apt install nodejs npm' or 'brew install"
                        + " node'."));
  }
}
