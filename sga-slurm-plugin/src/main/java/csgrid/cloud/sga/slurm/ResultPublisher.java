package csgrid.cloud.sga.slurm;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.tracking.AttemptTracker;
import csgrid.cloud.ssh.script.ScriptFailedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finishes the commands whose jobs are over, and removes the folders that nobody needs. */
final class ResultPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(ResultPublisher.class);
  private static final long MOST_WORK_MILLIS = 500;
  private static final int FOLDERS_AT_ONCE = 500;

  private final SlurmClient slurm;
  private final OpenCommands commands;
  private final long patience;
  private final LongSupplier millis;
  private final Set<String> ids = new LinkedHashSet<>();
  private final Set<String> unusedKeys = new LinkedHashSet<>();
  private final Map<String, Long> unwritableSince = new HashMap<>();

  ResultPublisher(
      SlurmClient slurm, OpenCommands commands, SlurmSettings settings, LongSupplier millis) {
    this.slurm = slurm;
    this.commands = commands;
    this.patience = settings.patience();
    this.millis = millis;
  }

  void add(CommandRecord command) {
    ids.add(command.id());
  }

  void removeFolders(Iterable<String> keys) {
    keys.forEach(unusedKeys::add);
  }

  void publishSome() throws IOException {
    long end = millis.getAsLong() + MOST_WORK_MILLIS;
    List<String> done = new ArrayList<>();
    try {
      for (CommandRecord command : commands.open(ids)) {
        // A project gets no file of ours, and its logs stay where they are until it is reported.
        if (command.task().project() != null
            || (millis.getAsLong() < end && writeResult(command))) {
          done.add(command.id());
        }
      }
    } finally {
      commands.change(done, record -> record.enter(lastPhase(record)));
      done.forEach(ids::remove);
      done.forEach(unwritableSince::remove);
    }
    if (!unusedKeys.isEmpty()) {
      List<String> keys = unusedKeys.stream().limit(FOLDERS_AT_ONCE).collect(Collectors.toList());
      slurm.removeFolders(keys);
      keys.forEach(unusedKeys::remove);
    }
  }

  private static CommandPhase lastPhase(CommandRecord command) {
    return command.outcome().reason() == Outcome.Reason.NODE_FAULT
        ? CommandPhase.LOST
        : CommandPhase.FINISHED;
  }

  /** A folder that stays unwritable must not keep the command from being reported for ever. */
  private boolean writeResult(CommandRecord command) throws IOException {
    try {
      slurm.publish(command, AttemptTracker.keysOf(command));
      return true;
    } catch (ScriptFailedException e) {
      long now = millis.getAsLong();
      if (now - unwritableSince.computeIfAbsent(command.id(), id -> now) < patience) {
        return false;
      }
      LOG.error("{} Only the journal has its outcome", e.getMessage());
      removeFolders(AttemptTracker.keysOf(command));
      return true;
    }
  }
}
