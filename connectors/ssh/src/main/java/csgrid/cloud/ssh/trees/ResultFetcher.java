package csgrid.cloud.ssh.trees;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Brings ended attempts from a host into the store, as an executor would have left them. */
public final class ResultFetcher {
  private final ScriptHost host;
  private final FileStore store;
  private final long logLimit;

  public ResultFetcher(ScriptHost host, FileStore store, long logLimit) {
    this.host = host;
    this.store = store;
    this.logLimit = logLimit;
  }

  /** The attempt's files as they are now, to be compared with later. */
  public byte[] list(HostAttempt attempt) throws IOException {
    return Inventory.take(host, attempt.root, attempt.trees());
  }

  /**
   * Stores the changes and the logs, and gives the outcome as it is then known. It is safe to
   * repeat.
   *
   * @param before the list from before the command, or null to fetch only the logs
   */
  public Outcome fetch(HostAttempt attempt, byte @Nullable [] before, Outcome outcome)
      throws IOException {
    long began = System.nanoTime();
    Returned returned =
        before == null
            ? ImmutableReturned.builder().outcome(outcome).build()
            : new ChangeFetcher(host, attempt)
                .fetch(new Inventory(before), new Inventory(list(attempt)), outcome);
    Path logs = Files.createDirectories(attempt.staging.logs);
    for (Map.Entry<String, String> log : attempt.logs.entrySet()) {
      HostLogs.download(host, log.getValue(), logLimit, attempt.task, logs.resolve(log.getKey()));
    }
    ChangeSet changes = attempt.store(store.trees(), returned);
    Outcome whole =
        ImmutableOutcome.copyOf(returned.outcome())
            .withReturnMillis(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
    store.saveResult(attempt.key, Messages.encode(whole), changes);
    FileTrees.delete(attempt.staging.files);
    return whole;
  }
}
