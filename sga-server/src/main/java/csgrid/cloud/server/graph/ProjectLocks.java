package csgrid.cloud.server.graph;

import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.KeyedLocks;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a snapshot from seeing half of a result. Snapshots of a folder may run together, and so may
 * results, but the two kinds take turns, also for the folders in and around it.
 */
public final class ProjectLocks {
  /** In order of arrival, so that neither kind can starve the other. */
  private final List<Claim> claims = new ArrayList<>();

  private final KeyedLocks records = new KeyedLocks();

  private static final class Claim {
    final Path folder;
    final boolean writes;

    Claim(Path folder, boolean writes) {
      this.folder = folder;
      this.writes = writes;
    }

    boolean conflictsWith(Claim other) {
      return writes != other.writes
          && (folder.startsWith(other.folder) || other.folder.startsWith(folder));
    }
  }

  /**
   * Keeps a project in step with the record of what graphs have written there. Take it before
   * {@link #reading} or {@link #writing}.
   */
  public <T> T inStep(StoredSubmission submission, KeyedLocks.Work<T, RuntimeException> work)
      throws IOException {
    return records.holding(submission.project(), work);
  }

  public <T> T reading(Path project, KeyedLocks.Work<T, RuntimeException> work) throws IOException {
    return holding(project, false, work);
  }

  public <T> T writing(Path project, KeyedLocks.Work<T, RuntimeException> work) throws IOException {
    return holding(project, true, work);
  }

  private <T> T holding(Path project, boolean writes, KeyedLocks.Work<T, RuntimeException> work)
      throws IOException {
    Claim claim = new Claim(Files.exists(project) ? project.toRealPath() : project, writes);
    try {
      acquire(claim);
      return work.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The server is stopping");
    } finally {
      release(claim);
    }
  }

  private synchronized void acquire(Claim claim) throws InterruptedException {
    claims.add(claim);
    while (claims.subList(0, claims.indexOf(claim)).stream().anyMatch(claim::conflictsWith)) {
      wait();
    }
  }

  private synchronized void release(Claim claim) {
    claims.remove(claim);
    notifyAll();
  }
}
