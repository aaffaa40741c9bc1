package csgrid.cloud.local.compute;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.process.ChildProcess;
import csgrid.cloud.local.process.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a local machine boots into: an executor process with a folder for its disk. */
public final class MachineImage {
  private static final String JAVA_OPTIONS = "SGA_EXECUTOR_JAVA_OPTS";

  private final Path dir;
  private final @Nullable Path executor;
  private final @Nullable Path trustStore;
  private volatile List<String> hiding = List.of();

  /**
   * Keeps machines' files under {@code dir}. Without an {@code executor} no machine can boot. With
   * a {@code trustStore}, executors trust it in place of Java's own.
   */
  public MachineImage(Path dir, @Nullable Path executor, @Nullable Path trustStore) {
    this.dir = dir;
    this.executor = executor;
    this.trustStore = trustStore;
  }

  public Path settingsFile() {
    return dir.resolve("executor.properties");
  }

  /** Keeps a folder from the commands of the machines that boot from now on. */
  public void hide(Path folder) {
    hiding = List.of("--hide", folder.toAbsolutePath().toString());
  }

  /** Clears away the machines of a cloud that was killed. */
  public void reset() throws IOException {
    for (String folder : List.of("machines", "disks")) {
      FileTrees.delete(dir.resolve(folder));
      PrivateFiles.folder(dir.resolve(folder));
    }
    Files.createDirectories(PrivateFiles.folder(dir.resolve("logs")).resolve("machines"));
  }

  ChildProcess boot(String name, byte[] customData, String ownSettings) throws IOException {
    if (executor == null) {
      throw new IOException("The local cloud was built without executor(Path)");
    }
    Path disk = Files.createDirectories(disk(name));
    Path config = disk.resolve("executor.properties");
    Folders.writePrivate(config, Files.readString(settingsFile()) + "\n" + ownSettings + "\n");
    List<String> command =
        new ArrayList<>(
            List.of(
                executor.toString(),
                "--config",
                config.toString(),
                "--custom-data",
                Files.write(disk.resolve("custom-data"), customData).toString(),
                "--work-dir",
                Files.createDirectories(disk.resolve("work")).toString()));
    command.addAll(hiding);

    // The server shares this computer, and must answer its users while commands run.
    ChildProcess process =
        ChildProcess.startInBackground(command, disk, environment(disk), log(name));
    try {
      Path draft = Files.writeString(disk.resolve("pid"), process.pid() + "\n");
      Files.move(draft, pidFile(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      process.close();
      throw e;
    }
    return process;
  }

  /** What the machine has printed, which is nothing if it never booted. */
  byte[] console(String name) throws IOException {
    return Files.exists(log(name)) ? Files.readAllBytes(log(name)) : new byte[0];
  }

  void removePidFile(String name) throws IOException {
    Files.deleteIfExists(pidFile(name));
  }

  void removeDisk(String name) throws IOException {
    FileTrees.delete(disk(name));
  }

  private Map<String, String> environment(Path disk) {
    Map<String, String> environment = new HashMap<>();
    if (trustStore != null) {
      // The variable is split at spaces, which a path relative to the disk does not have.
      String trust = "-Djavax.net.ssl.trustStore=" + disk.relativize(trustStore);
      environment.put(
          JAVA_OPTIONS, (System.getenv().getOrDefault(JAVA_OPTIONS, "") + " " + trust).strip());
    }
    return environment;
  }

  private Path log(String name) {
    return dir.resolve("logs/machines").resolve(name + ".log");
  }

  private Path pidFile(String name) {
    return dir.resolve("machines").resolve(name + ".pid");
  }

  private Path disk(String name) {
    return dir.resolve("disks").resolve(name);
  }
}
