package csgrid.cloud.sga.slurm.tracking;

import csgrid.cloud.sga.slurm.site.SlurmFormats;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The latest that is known of an attempt: its jobs in Slurm, and the files in its folder. */
public final class JobObservation {
  private final String key;
  private List<QueueRow> rows = Collections.emptyList();
  private JobFolder folder = new JobFolder();
  private String statesNow = "";
  private @Nullable String statesWhenRead;
  private @Nullable String lastListedId;
  private boolean hasNews;
  private boolean gone;
  private boolean claimedSinceListing;

  JobObservation(String key) {
    this.key = key;
  }

  public void update(PollResult poll) {
    String id = jobId();
    claimedSinceListing = false;
    rows = poll.rowsOf(key, id);
    statesNow =
        rows.stream().map(row -> row.jobId + row.state).sorted().collect(Collectors.joining());
    hasNews |= poll.hasNewsOf(key);
    gone = !job().isPresent() && (gone || poll.answersFor(id));
    job().ifPresent(row -> lastListedId = row.jobId);
  }

  public void update(JobFolder read) {
    claimedSinceListing = folder.claimant == null && read.claimant != null;
    // Slurm's denial was of one job, and another may have the claim.
    gone &= read.claimant == null || read.claimant.equals(jobId());
    folder = read;
    statesWhenRead = statesNow;
    hasNews = false;
  }

  public JobFolder folder() {
    return folder;
  }

  /** A job that still waits, or still runs, has nothing new in its folder. */
  public boolean isFolderStale() {
    boolean steady =
        job()
            .filter(row -> !row.isOver() && !row.isElsewhere())
            .filter(row -> folder.claimant != null || !row.is("RUNNING"))
            .isPresent();
    return hasNews || !steady || !statesNow.equals(statesWhenRead);
  }

  /** The job that counts: the one that has started, or else the first that still can. */
  public Optional<QueueRow> job() {
    return rows.stream()
        .filter(row -> folder.claimant == null || row.jobId.equals(folder.claimant))
        .min(
            Comparator.comparing(QueueRow::isOver)
                .thenComparing(QueueRow::isWaiting)
                .thenComparingLong(row -> Long.parseLong(row.jobId)));
  }

  /** Null while no job is known to have existed. */
  public @Nullable String jobId() {
    if (folder.claimant != null) {
      return folder.claimant;
    }
    return lastListedId != null ? lastListedId : folder.receipt;
  }

  /** Whether a listing has left its job out, which does not yet prove that the job is gone. */
  public boolean isMissing() {
    return jobId() != null && !job().isPresent() && !gone && !folder.hasResult();
  }

  /** The job started after it was listed as waiting, which is not the same as being requeued. */
  public boolean isListingBehind() {
    return claimedSinceListing && job().filter(QueueRow::isWaiting).isPresent();
  }

  boolean isOverInSlurm() {
    return job().map(QueueRow::isOver).orElse(gone);
  }

  boolean is(String... states) {
    return job().filter(row -> row.is(states)).isPresent();
  }

  List<String> nodes() {
    return SlurmFormats.hosts(
        folder.claimant != null ? folder.claimedNodes : job().map(row -> row.nodeList).orElse(""));
  }
}
