package csgrid.cloud.link.mapped;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import csgrid.cloud.core.elastic.StoreWorkspace;
import csgrid.cloud.core.elastic.Workspace;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.result.CommandResult;
import csgrid.cloud.core.result.ResultFile;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.link.storage.AttemptFolder;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.trees.Returned;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ImmutableRefusal;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies CSGrid commands' results to the server's folders. A project's is left to its server. */
public final class LinkWorkspace implements Workspace {
  private static final Logger LOG = LoggerFactory.getLogger(LinkWorkspace.class);

  private final LinkStorage storage;

  public LinkWorkspace(LinkStorage storage) {
    this.storage = storage;
  }

  @Override
  public Map<String, Long> largestInputs(Task task) {
    return Collections.emptyMap();
  }

  @Override
  public Optional<Outcome> storedOutcome(String attemptKey) throws IOException {
    return storage.outcomeOf(attemptKey);
  }

  @Override
  public void publish(CommandRecord command) throws IOException {
    if (command.task().fileMaps() == null) {
      new StoreWorkspace(storage.store).publish(command);
      return;
    }
    boolean withFiles = command.publishesFiles();
    String key =
        command
            .lastAttempt()
            .filter(attempt -> withFiles)
            .map(Attempt::key)
            .orElseGet(() -> UUID.randomUUID().toString());
    AttemptFolder folder = storage.folderOf(key);
    List<Refusal> refused = withFiles ? apply(command, key) : Collections.emptyList();
    Files.write(
        Files.createDirectories(folder.logs).resolve(ResultFile.NAME),
        ResultFile.render(command, refused));
    try {
      placeLogs(command.task(), folder.logs);
    } catch (FileSystemException e) {
      LOG.error(
          "The logs and result of command {} stay in {}: {}",
          command.id(),
          folder.logs,
          FileFaults.describe(e));
      folder.keep();
    }
    if (!withFiles) {
      folder.discard();
    }
  }

  /** Returns what did not reach the server's folders. */
  private List<Refusal> apply(CommandRecord command, String key) throws IOException {
    AttemptFolder folder = storage.folderOf(key);
    MappedResult mapped = new MappedResult(storage, key, command.task());
    storeReleasedResult(key, mapped);
    ProjectFiles project = mapped.project().orElse(null);
    if (project == null) {
      return new ArrayList<>();
    }
    Task asProject = ImmutableTask.builder().commandId(command.id()).project(project).build();
    CommandResult result =
        CommandResult.load(
            storage.store, ImmutableCommandRecord.copyOf(command).withTask(asProject));
    result.saveLogs(folder.logs);
    ApplyReport report =
        result
            .changes()
            .applyTo(
                RealPath.exact(FileNames.toPath(project.path())), folder.path.resolve("replaced"));
    List<Refusal> refused = new ArrayList<>(result.refused());
    if (!report.isComplete()) {
      Path kept = folder.path.resolve("kept");
      folder.keep();
      result.changes().within(report.paths()).writeInto(kept);
      LOG.warn("Some files of command {} stay in {}: {}", command.id(), kept, report.describe());
      for (TreePath path : report.paths()) {
        String reason = report.failures().getOrDefault(path, report.clashes().get(path));
        refused.add(
            ImmutableRefusal.of(
                FileNames.printable(path.toString()),
                FileNames.printable(
                    reason + ". The command's version is kept as " + kept + "/" + path)));
      }
    }
    return refused;
  }

  /** The released plugin kept a fetched result in the attempt's folder. */
  private void storeReleasedResult(String key, MappedResult mapped) throws IOException {
    Optional<Returned> released = storage.releasedResult(key);
    if (released.isPresent() && !storage.store.loadResult(key).isPresent()) {
      AttemptFolder folder = storage.folderOf(key);
      Files.createDirectories(folder.logs);
      for (LiveLogs.Stream stream : LiveLogs.Stream.values()) {
        Path log = folder.path.resolve(stream.fileName());
        if (Files.exists(log)) {
          Files.move(log, folder.logs.resolve(stream.fileName()), ATOMIC_MOVE);
        }
      }
      try {
        storage.save(key, released.get().outcome(), mapped.store(released.get()));
      } catch (StoreException e) {
        folder.keep();
        throw new StoreException(
            e.getMessage() + ". The command's files stay in " + folder.files, e);
      }
    }
  }

  /** Each appears whole, with the mode that the server's umask gives, and never through a link. */
  private static void placeLogs(Task task, Path logs) throws IOException {
    OutputMap map =
        OutputMap.holdingLogsOf(task)
            .orElseThrow(
                () -> new FileSystemException("no file map covers " + task.outputFolder()));
    RealPath place = RealPath.exact(map.serverPathOf(task.outputFolder())).makeFolders();
    for (Path log : FileTrees.list(logs)) {
      place.inside(
          folder -> {
            Path part = folder.resolve("." + log.getFileName() + ".part");
            try (InputStream in = Files.newInputStream(log)) {
              Files.copy(in, part, REPLACE_EXISTING);
            }
            DurableFiles.sync(part);
            return Files.move(part, folder.resolve(log.getFileName()), ATOMIC_MOVE);
          });
    }
  }
}
