package csgrid.cloud.server.migration;

import com.fasterxml.jackson.core.JsonProcessingException;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.contract.ContractSga;
import csgrid.cloud.server.results.OutputFolders;
import csgrid.cloud.server.results.ResultSummary;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Moves the commands in a folder's {@code host/} into the server's state. A record is removed only
 * once all that it says is on disk elsewhere, so the next start finishes what a kill cut short.
 */
public final class ReleasedFolder {
  private static final int BATCH = 500;
  private static final String RECORD = ".properties";

  private final Path host;
  private final ServerState state;
  private final OutputFolders outputs;
  private final SgaRegistry sgas;
  private final Consumer<String> events;
  private final Map<Submission, String> submissions = new HashMap<>();

  private record Found(long number, Path file) {}

  private ReleasedFolder(
      Path host,
      ServerState state,
      OutputFolders outputs,
      SgaRegistry sgas,
      Consumer<String> events) {
    this.host = host;
    this.state = state;
    this.outputs = outputs;
    this.sgas = sgas;
    this.events = events;
  }

  /** Does nothing in a folder that has no {@code host/}. The SGAs have not started yet. */
  public static void migrate(
      ServerFolder folder,
      ServerState state,
      OutputFolders outputs,
      SgaRegistry sgas,
      Consumer<String> events)
      throws IOException {
    Path host = folder.path().resolve("host");
    if (Files.isDirectory(host)) {
      ReleasedFolder released = new ReleasedFolder(host.toRealPath(), state, outputs, sgas, events);
      released.adoptRecords();
      released.removeWhatIsSpent();
    }
  }

  private void adoptRecords() throws IOException {
    List<Found> found = new ArrayList<>();
    for (Path file : records()) {
      try {
        found.add(new Found(ReleasedRecord.read(file).number(), file));
      } catch (IllegalArgumentException e) {
        events.accept(
            "Warning: cannot take up %s: %s. Remove it to give its command up"
                .formatted(file, e.getMessage()));
      }
    }
    found.sort(Comparator.comparingLong(Found::number));
    if (!found.isEmpty()) {
      events.accept("Taking up the commands of release 0.1.0: " + found.size());
    }
    for (int start = 0; start < found.size(); start += BATCH) {
      adopt(found.subList(start, Math.min(start + BATCH, found.size())));
    }
  }

  private void adopt(List<Found> batch) throws IOException {
    List<CommandRow> rows = new ArrayList<>();
    Set<Path> parents = new HashSet<>();
    for (Found each : batch) {
      ReleasedRecord record = ReleasedRecord.read(each.file());
      if (record.mayHaveRun()) {
        rows.add(rowOf(record, parents));
      }
    }
    for (Path parent : parents) {
      DurableFiles.sync(parent);
    }
    state.transact(() -> insert(rows));
    state.sync();
    for (Found each : batch) {
      Files.delete(each.file());
    }
    DurableFiles.sync(host.resolve("records"));
  }

  /** A kill may have left some of them here already. */
  private void insert(List<CommandRow> rows) throws IOException {
    for (CommandRow row : rows) {
      StoredCommand command = row.command();
      if (state.commands().task(command.taskId()).isEmpty()) {
        state.commands().insert(command, state.submissions().of(command).request(), row.state());
        if (row.state().hasEnded()) {
          // Nothing expired in the release, so the retention counts from now.
          state.commands().finish(command, false);
        }
      }
    }
  }

  private CommandRow rowOf(ReleasedRecord record, Set<Path> changedFolders) throws IOException {
    String submission = submissions.get(record.submission());
    if (submission == null) {
      submission = record.toCommand("").id();
      state
          .submissions()
          .add(
              new StoredSubmission(submission, record.submission(), record.submission().project()));
      state.submissions().setAnnounced(submission, true);
      submissions.put(record.submission(), submission);
    }
    StoredCommand command = record.toCommand(submission);
    if (!record.isDone()) {
      // A back end of our own finds the task in its journal.
      if (sgas.find(command.sga()).orElse(null) instanceof ContractSga sga) {
        sga.adopt(record.toTask(host.resolve("commands")));
      }
      return new CommandRow(
          command, record.isAccepted() ? CommandState.OPEN : CommandState.OFFERED, 0, 0, false);
    }
    Path logs = host.resolve("commands").resolve(record.folderName()).resolve("logs");
    Path output = outputs.of(command.id());
    if (Files.isDirectory(logs, LinkOption.NOFOLLOW_LINKS)) {
      Path parent = Files.createDirectories(output.getParent());
      Files.move(logs, output, StandardCopyOption.ATOMIC_MOVE);
      changedFolders.addAll(List.of(parent, parent.getParent()));
    }
    Ending ending = endingOf(record, output, command.sga());
    return new CommandRow(command.endedWith(ending), ending.state(), 0, 0, false);
  }

  private static Ending endingOf(ReleasedRecord record, Path output, String sga)
      throws IOException {
    try {
      if (Files.isRegularFile(output.resolve(OutputFolders.RESULT), LinkOption.NOFOLLOW_LINKS)) {
        return ResultSummary.read(output, sga);
      }
    } catch (JsonProcessingException e) {
      return Ending.without(Ending.Reason.FAILED, "Its " + OutputFolders.RESULT + " is damaged");
    }
    return record.isLost()
        ? Ending.without(
            Ending.Reason.LOST, "The SGA lost it. Its log says why each attempt failed")
        : Ending.without(Ending.Reason.FAILED, "It ended without a " + OutputFolders.RESULT);
  }

  /** An open command's SGA may still read its script and program, and write its logs here. */
  private void removeWhatIsSpent() throws IOException {
    Set<String> unread = new HashSet<>();
    for (Path record : records()) {
      unread.add(record.getFileName().toString().replace(RECORD, "").replaceAll("[@.]", "_"));
    }
    for (Path folder : list("commands")) {
      String name = folder.getFileName().toString();
      if (!unread.contains(name) && !isOwedFiles(name.replaceFirst("_", "@").replace('_', '.'))) {
        FileTrees.delete(folder);
      }
    }
    if (unread.isEmpty() && list("commands").isEmpty() && list("projects").isEmpty()) {
      FileTrees.delete(host);
    }
  }

  private boolean isOwedFiles(String taskId) throws IOException {
    return state
        .commands()
        .task(taskId)
        .filter(row -> !row.state().hasEnded() || row.state() == CommandState.UNFETCHED)
        .isPresent();
  }

  private List<Path> records() throws IOException {
    return list("records").stream().filter(file -> file.toString().endsWith(RECORD)).toList();
  }

  private List<Path> list(String part) throws IOException {
    return Files.isDirectory(host.resolve(part)) ? FileTrees.list(host.resolve(part)) : List.of();
  }
}
