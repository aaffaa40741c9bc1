package csgrid.cloud.sga.slurm.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.daemon.CommandFiles;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.sga.slurm.job.JobFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The commands' logs and CSGrid's files, as the cluster has them. CSGrid's jobs use them in place.
 */
public final class ClusterFiles implements CommandFiles, LiveLogs {
  private static final int FIELDS = 6;

  private final SlurmClient slurm;
  private final String root;
  private final LiveLogs stored;

  public ClusterFiles(SlurmClient slurm, String root, LiveLogs stored) {
    this.stored = stored;
    this.slurm = slurm;
    this.root = root;
  }

  @Override
  public Task locate(Task task, Map<String, String> parameters) {
    return task;
  }

  @Override
  public Optional<Entry> stat(TreePath path) throws IOException {
    return list(path, false).stream().findFirst();
  }

  @Override
  public List<Entry> children(TreePath folder) throws IOException {
    return list(folder, true);
  }

  /** One of CSGrid's commands has one pair of logs, which are its last attempt's. */
  @Override
  public Optional<Piece> read(
      CommandRecord command, Attempt attempt, LiveLogs.Stream stream, long offset, int most)
      throws IOException {
    Outcome outcome = attempt.outcome();
    if (outcome != null
        && outcome.reason().hasFiles()
        && JobFiles.snapshotOf(command.task()).isPresent()) {
      return stored.read(command, attempt, stream, offset, most);
    }
    boolean last = command.lastAttempt().map(Attempt::key).equals(Optional.of(attempt.key()));
    if (attempt.startedAt() == null || (!last && command.task().project() == null)) {
      return Optional.empty();
    }
    String log =
        JobFiles.logFolder(command.task(), slurm.folderOf(attempt.key())) + "/" + stream.fileName();
    return slurm.readLog(log, offset, most);
  }

  private List<Entry> list(TreePath path, boolean children) throws IOException {
    String absolute = root + "/" + path;
    byte[] answer =
        slurm.run(
            "list " + absolute,
            SlurmClient.call("list_files", Arrays.asList(absolute, children ? "1" : "0")));
    String[] fields = new String(answer, UTF_8).split("\0", -1);
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i + FIELDS <= fields.length; i += FIELDS) {
      TreePath found = children ? path.resolve(fields[i + 5]) : path;
      int mode = Integer.parseInt(fields[i + 2], 8);
      long modified = 1000 * Long.parseLong(fields[i + 3]);
      if (fields[i].equals("d")) {
        entries.add(Entry.folder(found, mode, modified));
      } else if (fields[i].equals("l")) {
        entries.add(Entry.link(found, fields[i + 4], modified));
      } else {
        entries.add(Entry.file(found, Long.parseLong(fields[i + 1]), mode, modified));
      }
    }
    entries.sort(Comparator.comparing(Entry::path));
    return entries;
  }
}
