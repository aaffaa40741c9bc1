package csgrid.cloud.sga.slurm.tracking;

import csgrid.cloud.sga.slurm.site.SlurmFormats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one poll found: the account's jobs, and which attempts have left news. */
public final class PollResult {
  private final Map<String, List<QueueRow>> rowsByKey = new LinkedHashMap<>();
  private final Map<String, QueueRow> otherRowsById = new HashMap<>();
  private final Set<String> news = new HashSet<>();
  private final Set<String> askedJobs = new HashSet<>();
  private long clockLead;

  /** Takes what {@code poll} printed. */
  public PollResult(String text, String jobPrefix, long now) throws IOException {
    for (String line : text.split("\n", -1)) {
      Optional<QueueRow> row = QueueRow.parse(line);
      String rest = line.substring(line.indexOf(' ') + 1);
      if (row.isPresent()) {
        add(row.get(), jobPrefix);
      } else if (line.contains(jobPrefix)) {
        throw new IOException("Cannot read this line of squeue: " + line);
      } else if (line.startsWith("news ")) {
        news.add(rest);
      } else if (line.startsWith("asked ")) {
        askedJobs.add(rest);
      } else if (line.startsWith("now ")) {
        clockLead = now - SlurmFormats.instant(rest).orElse(now);
      }
    }
  }

  /** The jobs that bear the attempt's name, and its known job even if a command has renamed it. */
  List<QueueRow> rowsOf(String key, @Nullable String jobId) {
    List<QueueRow> rows = new ArrayList<>(rowsByKey.getOrDefault(key, Collections.emptyList()));
    Optional.ofNullable(otherRowsById.get(jobId)).ifPresent(rows::add);
    return rows;
  }

  /** The jobs that bear this SGA's names. */
  public List<QueueRow> ownRows() {
    return rowsByKey.values().stream().flatMap(List::stream).collect(Collectors.toList());
  }

  public boolean hasNewsOf(String key) {
    return news.contains(key);
  }

  /** Whether Slurm answered a question about this one job, so that no row means no job. */
  boolean answersFor(@Nullable String jobId) {
    return askedJobs.contains(jobId);
  }

  /** How far the server's clock is ahead. A lead within the poll's own delay counts as none. */
  public long clockLead() {
    return Math.abs(clockLead) < 2_000 ? 0 : clockLead;
  }

  private void add(QueueRow row, String jobPrefix) {
    if (!row.name.startsWith(jobPrefix)) {
      otherRowsById.put(row.jobId, row);
      return;
    }
    List<QueueRow> rows =
        rowsByKey.computeIfAbsent(row.name.substring(jobPrefix.length()), key -> new ArrayList<>());
    rows.removeIf(earlier -> earlier.jobId.equals(row.jobId));
    rows.add(row);
  }
}
