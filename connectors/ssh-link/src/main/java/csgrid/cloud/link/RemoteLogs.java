package csgrid.cloud.link;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.disk.FileOpener;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.link.attempt.LinkSettings;
import csgrid.cloud.link.attempt.MachineSession;
import csgrid.cloud.link.mapped.OutputMap;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.trees.HostLogs;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.object.ObjectPart;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a log where it now is: on the machine, in the store, or in CSGrid's folder. */
public final class RemoteLogs implements LiveLogs {
  private final SshLink link;
  private final LinkStorage storage;
  private final long logLimit;

  public RemoteLogs(SshLink link, LinkStorage storage, LinkSettings settings) {
    this.link = link;
    this.storage = storage;
    this.logLimit = settings.logLimit();
  }

  @Override
  public Optional<Piece> read(
      CommandRecord command, Attempt attempt, Stream stream, long offset, int most)
      throws IOException {
    Optional<ObjectPart> stored =
        storage
            .store
            .output()
            .readReturned(attempt.key(), TreeStore.LOGS.resolve(stream.fileName()), offset, most);
    if (stored.isPresent()) {
      return stored.map(part -> new Piece(part.bytes(), part.info().length()));
    }
    if (!command.lastAttempt().filter(last -> last.key().equals(attempt.key())).isPresent()) {
      return Optional.empty();
    }
    if (command.phase().isTerminal()) {
      return command.publishesFiles() && command.task().fileMaps() != null
          ? readPublished(command.task(), stream, offset, most)
          : Optional.empty();
    }
    Optional<SshHost> host = link.hostOf(attempt.node());
    if (!host.isPresent()) {
      return Optional.empty();
    }
    long longest = logLimit + HostLogs.slackFor(command.task());
    return HostLogs.readPiece(
        host.get(),
        MachineSession.logOf(attempt.key(), stream),
        offset,
        Math.max(0, Math.min(most, longest - offset)),
        (bytes, size) -> new Piece(bytes, Math.min(size, longest)));
  }

  private static Optional<Piece> readPublished(Task task, Stream stream, long offset, int most)
      throws IOException {
    Optional<Path> file =
        OutputMap.holdingLogsOf(task)
            .map(map -> map.serverPathOf(task.outputFolder().resolve(stream.fileName())))
            .filter(path -> Files.isRegularFile(path, NOFOLLOW_LINKS));
    if (!file.isPresent()) {
      return Optional.empty();
    }
    try (FileChannel channel = RealPath.exact(file.get()).inFolder(FileOpener::read)) {
      long size = channel.size();
      ByteBuffer bytes = ByteBuffer.allocate((int) Math.max(0, Math.min(most, size - offset)));
      int count = Math.max(0, channel.read(bytes, offset));
      return Optional.of(new Piece(Arrays.copyOf(bytes.array(), count), size));
    } catch (NoSuchFileException | Handle.LinkException e) {
      return Optional.empty();
    }
  }
}
