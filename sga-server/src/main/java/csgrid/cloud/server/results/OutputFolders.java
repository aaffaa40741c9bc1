package csgrid.cloud.server.results;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.sga.LogFiles;
import csgrid.cloud.server.state.Attachments;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.StoredCommand;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Each ended command's folder on the server. The latest attempt's logs and result lie at its top,
 * and earlier attempts' in folders of their own.
 */
public final class OutputFolders {
  public static final String RESULT = "sga-result.json";

  /** Spreads commands, so that no folder grows with the server's past. */
  private static final int SHARD_LETTERS = 2;

  private final Path root;

  public OutputFolders(Path root) {
    this.root = root;
  }

  public Path of(String commandId) {
    String token = Ids.token(commandId);
    return root.resolve(token.substring(token.length() - SHARD_LETTERS)).resolve(commandId);
  }

  public Path ofAttempt(String commandId, int attempt) {
    return of(commandId).resolve("attempt-" + attempt);
  }

  /** Where the files that a run deleted or replaced by force are kept. */
  public Path removedFiles(StoredCommand command) {
    return of(command.id())
        .resolve(command.run().count() == 1 ? "deleted" : "deleted-" + command.run().count());
  }

  /** Where an unfetched run's files are kept once a retry takes its place. */
  public Path unfetchedFiles(StoredCommand command) {
    return of(command.id()).resolve("unfetched-" + command.run().count());
  }

  /** The file that holds an attempt's log, if it is kept here. */
  public Optional<Path> log(StoredCommand command, int attempt, LogRequest.Output stream) {
    Ending ending = command.ending();
    boolean latest =
        ending != null && attempt == command.run().earlierAttempts() + ending.attempts();
    Path folder = latest ? of(command.id()) : ofAttempt(command.id(), attempt);
    return Optional.of(folder.resolve(LogFiles.name(stream)))
        .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS));
  }

  /** Keeps an ended run's logs and result, which its retry will replace. */
  public void keepForRetry(StoredCommand command) throws IOException {
    int attempts = requireNonNull(command.ending()).attempts();
    Path kept = ofAttempt(command.id(), command.run().earlierAttempts() + attempts);
    for (String name : ownFiles()) {
      Path file = of(command.id()).resolve(name);
      if (attempts > 0 && Files.exists(file)) {
        Files.copy(
            file, Files.createDirectories(kept).resolve(name), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  /** Makes the folder, without the logs and result of an earlier run. */
  Path prepare(String commandId) throws IOException {
    Path folder = DurableFiles.folder(of(commandId));
    for (String name : ownFiles()) {
      Files.deleteIfExists(folder.resolve(name));
    }
    return folder;
  }

  /**
   * Writes small logs and the result with no wait for the disk. The caller keeps a copy until the
   * system has surely written them, and calls this again after a restart.
   */
  void writeFresh(Attachments.FreshOutput output) throws IOException {
    Path folder = PrivateFiles.folder(of(output.id()));
    for (Map.Entry<String, byte[]> each : output.files().entrySet()) {
      Path file = folder.resolve(each.getKey());
      if (!Files.exists(file)) {
        try (OutputStream out = Channels.newOutputStream(PrivateFiles.create(file))) {
          out.write(each.getValue());
        }
      } else if (!Arrays.equals(Files.readAllBytes(file), each.getValue())) {
        Files.write(PrivateFiles.file(file), each.getValue());
      }
    }
  }

  /** Gives a command that is reused the logs of the one that ran. */
  void copyLogs(String fromId, String toId) throws IOException {
    Path folder = PrivateFiles.folder(of(toId));
    Files.deleteIfExists(folder.resolve(RESULT));
    for (LogRequest.Output stream : LogRequest.Output.values()) {
      Path log = of(fromId).resolve(LogFiles.name(stream));
      if (Files.isRegularFile(log, LinkOption.NOFOLLOW_LINKS)) {
        Files.copy(log, folder.resolve(LogFiles.name(stream)), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  private static List<String> ownFiles() {
    return List.of(
        LogFiles.name(LogRequest.Output.STDOUT), LogFiles.name(LogRequest.Output.STDERR), RESULT);
  }
}
