package csgrid.cloud.sga.slurm.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.model.ImmutableCommandRecord;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.pools.Catalogue;
import csgrid.cloud.core.rules.RetryRules;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.sga.slurm.job.JobFiles;
import csgrid.cloud.sga.slurm.job.JobOptions;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the polls of one attempt mean. It does no I/O. An attempt is one Slurm job, and
 * enters the command's record once that has nodes.
 */
public final class AttemptTracker {
  private static final long NEVER = Long.MIN_VALUE;

  /** A shared file system may show the script's first file this late. */
  private static final long SURELY_STARTED_MILLIS = 5_000;

  /**
   * Slurm takes two seconds to suspend a job. Meanwhile it may reorder other actions, and a cancel
   * kills outright.
   */
  private static final long SUSPENDING_MILLIS = 3_000;

  private static final String NOT_REPEATED =
      " It is not run again, because it works on its files in place and may have left them half"
          + " written. Check them, and submit it again.";

  public final String key;
  public final JobObservation seen;
  private final SlurmSettings settings;
  private final Function<Needs, Catalogue> pools;

  /**
   * How the job ended, once that is settled, and then how the attempt did, with its files stored.
   */
  private @Nullable Outcome ending;

  private @Nullable Outcome collected;
  private String sbatchSaid = "";
  private long doubtedSince = NEVER;
  private long overSince = NEVER;
  private boolean wasSuspended;
  private long suspendingUntil = NEVER;

  public AttemptTracker(String key, SlurmSettings settings, Function<Needs, Catalogue> pools) {
    this.pools = pools;
    this.key = key;
    this.seen = new JobObservation(key);
    this.settings = settings;
  }

  /** The keys of the command's attempts, and last that of the job that it has or is to get. */
  public static List<String> keysOf(CommandRecord command) {
    // An id is any text, so it cannot be part of a name.
    String stem = UUID.nameUUIDFromBytes(command.id().getBytes(UTF_8)).toString().replace("-", "");
    int count = command.attempts().size() + (openAttempt(command).isPresent() ? 0 : 1);
    return IntStream.rangeClosed(1, count)
        .mapToObj(number -> stem + "-" + number)
        .collect(Collectors.toList());
  }

  public static String currentKey(CommandRecord command) {
    List<String> keys = keysOf(command);
    return keys.get(keys.size() - 1);
  }

  /** Ends a command by no attempt's result. */
  public static CommandRecord withVerdict(
      CommandRecord command, Outcome.Reason reason, String detail) {
    return command
        .enter(CommandPhase.PUBLISHING)
        .withEndedAt(System.currentTimeMillis())
        .withVerdict(ImmutableOutcome.builder().reason(reason).detail(detail).build());
  }

  /** False once the attempt is over. */
  public boolean follows(CommandRecord command) {
    return (command.phase().isWaiting() || command.phase().isOnNode())
        && key.equals(currentKey(command));
  }

  public void collected(Outcome outcome) {
    collected = outcome;
  }

  public void sbatchSaid(String words) {
    sbatchSaid = words;
  }

  /** Whether the attempt is about to be given up, so that no job may begin it any more. */
  public boolean mustNotStart(CommandRecord command) {
    return seen.folder().claimant == null
        && (seen.isOverInSlurm() || (seen.jobId() == null && command.intent() == Intent.TERMINATE));
  }

  /** {@code clockLead} is how far {@code now} is ahead of the cluster's clock. */
  public Decision decide(CommandRecord command, long now, long clockLead) {
    if (ending != null) {
      return over(command, attempt(command, now, clockLead), now, clockLead);
    }
    return follow(command, now, clockLead);
  }

  private Decision follow(CommandRecord command, long now, long clockLead) {
    JobFolder folder = seen.folder();
    if (seen.jobId() == null && !command.phase().isOnNode()) {
      return withoutJob(command, now);
    }
    if (seen.isMissing() || seen.isListingBehind()) {
      return Decision.to(command).withWhyWaiting("It waits in Slurm's queue");
    }
    QueueRow job = seen.job().orElse(null);
    if (job != null && (job.isWaiting() || job.isElsewhere()) && folder.claimant == null) {
      return pending(waiting(command), job).withJobId(job.jobId);
    }
    Attempt attempt = attempt(command, now, clockLead);
    if (job != null && isOnNodes(job, command)) {
      ImmutableDecision decision =
          running(command, attempt, job).withJobId(job.jobId).withUsedMillis(job.usedMillis);
      return isBeingSuspended(job, now) ? decision.withAction(Optional.empty()) : decision;
    }
    return mayYetShowResult(now) ? Decision.to(command) : over(command, attempt, now, clockLead);
  }

  /** An error of sbatch does not prove that there is no job, so only time settles it. */
  private Decision withoutJob(CommandRecord command, long now) {
    JobFolder folder = seen.folder();
    if (doubtedSince == NEVER) {
      doubtedSince = now;
    }
    if (folder.tries > 0 && !folder.fenced && now - doubtedSince < settings.patience()) {
      return Decision.to(command)
          .withKeptWaiting(true)
          .withWhyWaiting(
              "sbatch gave no job, so the SGA looks for one before it asks again"
                  + (sbatchSaid.isEmpty() ? "" : ": " + sbatchSaid));
    }
    return Decision.to(command).withNeedsJob(true);
  }

  /**
   * It stays {@code HELD} until Slurm has let it go, so that only the SGA's own holds are released.
   */
  private static ImmutableDecision pending(ImmutableCommandRecord command, QueueRow job) {
    boolean judged = !job.reason.equals("None");
    ImmutableDecision decision =
        Decision.to(command)
            .withKeptWaiting(judged)
            .withWhyWaiting("It waits in Slurm's queue" + (judged ? ": " + job.reason : ""));
    if (command.intent() == Intent.TERMINATE) {
      return decision.withAction(JobAction.CANCEL);
    }
    if (command.intent() != Intent.RUN) {
      return job.reason.startsWith("JobHeld") ? decision : decision.withAction(JobAction.HOLD);
    }
    return command.phase() == CommandPhase.HELD && job.reason.equals("JobHeldUser")
        ? decision.withAction(JobAction.RELEASE)
        : decision.withCommand(command.enter(CommandPhase.QUEUED));
  }

  private ImmutableDecision running(CommandRecord command, Attempt before, QueueRow job) {
    // A hold that came too late has no effect.
    Intent intent = command.intent() == Intent.HOLD ? Intent.RUN : command.intent();
    boolean paused = job.is("SUSPENDED", "STOPPED");
    long limit = new JobOptions(settings).wallLimit(command.needs());
    Wish wish = before.wish();
    if (wish == Wish.TERMINATE || (limit > 0 && job.usedMillis > limit)) {
      wish = Wish.TERMINATE;
    } else if (intent == Intent.SUSPEND) {
      wish = Wish.SUSPEND;
    } else if (!paused) {
      wish = Wish.RUN;
    }
    ImmutableDecision decision =
        Decision.to(
            with(command, ImmutableAttempt.copyOf(before).withPaused(paused).withWish(wish))
                .withIntent(intent)
                .enter(before.startedAt() == null ? CommandPhase.ASSIGNED : CommandPhase.RUNNING));
    return job.is("COMPLETING") ? decision : decision.withAction(steering(intent, wish, job));
  }

  /**
   * The wish stays {@code SUSPEND} until the job runs again: the SGA resumes only what it
   * suspended.
   */
  private static Optional<JobAction> steering(Intent intent, Wish wish, QueueRow job) {
    if (intent == Intent.TERMINATE || wish == Wish.TERMINATE) {
      return Optional.of(job.is("SUSPENDED") ? JobAction.WAKE_AND_CANCEL : JobAction.CANCEL);
    }
    if (intent == Intent.SUSPEND) {
      return job.is("RUNNING") ? Optional.of(JobAction.SUSPEND) : Optional.empty();
    }
    return wish == Wish.SUSPEND
        ? Optional.of(job.is("STOPPED") ? JobAction.CONTINUE : JobAction.RESUME)
        : Optional.empty();
  }

  private Decision over(CommandRecord command, Attempt attempt, long now, long clockLead) {
    Outcome outcome =
        ending != null
            ? ending
            : JobOutcomes.of(seen, command.intent(), attempt.wish() == Wish.TERMINATE);
    boolean fault = outcome.reason() == Outcome.Reason.NODE_FAULT;
    if (!fault && seen.nodes().isEmpty() && !openAttempt(command).isPresent()) {
      return Decision.to(withVerdict(command, outcome.reason(), outcome.detail()));
    }
    if (JobFiles.snapshotOf(command.task()).isPresent() && outcome.reason().hasFiles()) {
      ending = outcome;
      if (collected == null) {
        return Decision.to(command)
            .withToCollect(outcome)
            .withWhyWaiting("Its job has ended, and its files are being fetched");
      }
      outcome = collected;
    }
    JobFolder folder = seen.folder();
    long end = folder.hasResult() ? Math.min(now, folder.ended + clockLead) : now;
    return afterAttempt(
        command,
        ImmutableAttempt.copyOf(attempt)
            .withEndedAt(Math.max(end, attempt.assignedAt()))
            .withPaused(false),
        outcome);
  }

  private Decision afterAttempt(CommandRecord command, ImmutableAttempt attempt, Outcome outcome) {
    ImmutableCommandRecord ended = with(command, attempt.withOutcome(outcome));
    Optional<Needs> next =
        RetryRules.next(ended, settings.maxAttempts(), pools.apply(command.needs()));
    // Only the fence proves that the job has not touched its files.
    boolean spoilt = !JobFiles.snapshotOf(command.task()).isPresent() && !seen.folder().fenced;
    if (spoilt && (next.isPresent() || outcome.reason() == Outcome.Reason.NODE_FAULT)) {
      Outcome told =
          ImmutableOutcome.copyOf(outcome).withDetail((outcome.detail() + NOT_REPEATED).trim());
      return Decision.to(with(command, attempt.withOutcome(told)).enter(CommandPhase.PUBLISHING));
    }
    return Decision.to(
        next.isPresent()
            ? waiting(ended.withNeeds(next.get()))
            : ended.enter(CommandPhase.PUBLISHING));
  }

  private boolean isBeingSuspended(QueueRow job, long now) {
    if (job.is("SUSPENDED") && !wasSuspended) {
      suspendingUntil = now + SUSPENDING_MILLIS;
    }
    wasSuspended = job.is("SUSPENDED");
    return now < suspendingUntil;
  }

  /**
   * An epilog may keep a job completing for long after its processes have gone. That state hides
   * why it ends, so an exit that may be Slurm's doing waits for the last word.
   */
  private boolean isOnNodes(QueueRow job, CommandRecord command) {
    JobFolder folder = seen.folder();
    Integer code = folder.exitCode;
    boolean plainExit =
        code != null
            && folder.cause.isEmpty()
            && (code == 0 || (code < 128 && !command.needs().spansNodes()));
    boolean done = job.isElsewhere() ? folder.hasResult() : job.is("COMPLETING") && plainExit;
    return !job.isOver() && !job.isWaiting() && !done;
  }

  /** A shared file system may show the last file of a job that ended by itself late. */
  private boolean mayYetShowResult(long now) {
    if (overSince == NEVER) {
      overSince = now;
    }
    return !seen.folder().hasResult()
        && !seen.folder().scriptEnded
        && !seen.folder().fenced
        && now - overSince < settings.patience()
        && seen.job().filter(job -> job.is("COMPLETED", "FAILED") && !job.signalled).isPresent();
  }

  private Attempt attempt(CommandRecord command, long now, long clockLead) {
    JobFolder folder = seen.folder();
    long used = seen.job().map(job -> job.usedMillis).orElse(0L);
    boolean started = folder.claimant != null || used >= SURELY_STARTED_MILLIS;
    long start = folder.claimant != null ? folder.began + clockLead : now - Math.max(0, used);
    long bounded = Math.min(now, Math.max(command.submittedAt(), start));
    List<String> nodes = seen.nodes();
    Attempt attempt =
        openAttempt(command)
            .orElseGet(
                () ->
                    ImmutableAttempt.builder()
                        .key(key)
                        .placements(nodes.isEmpty() ? Collections.singleton("unknown") : nodes)
                        .assignedAt(bounded)
                        .pool(new JobOptions(settings).partition(command.needs()).orElse(""))
                        .memoryMb(command.needs().memoryMb())
                        .build());
    return started && attempt.startedAt() == null
        ? ImmutableAttempt.copyOf(attempt).withStartedAt(Math.max(bounded, attempt.assignedAt()))
        : attempt;
  }

  private static Optional<Attempt> openAttempt(CommandRecord command) {
    return command.lastAttempt().filter(attempt -> attempt.endedAt() == null);
  }

  private static List<Attempt> endedAttempts(CommandRecord command) {
    return command.attempts().stream()
        .filter(attempt -> attempt.endedAt() != null)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static ImmutableCommandRecord with(CommandRecord command, Attempt latest) {
    List<Attempt> attempts = endedAttempts(command);
    attempts.add(latest);
    return ImmutableCommandRecord.copyOf(command).withAttempts(attempts);
  }

  private static ImmutableCommandRecord waiting(CommandRecord command) {
    boolean held =
        command.phase() == CommandPhase.HELD
            || command.intent() == Intent.HOLD
            || command.intent() == Intent.SUSPEND;
    return ImmutableCommandRecord.copyOf(command)
        .withAttempts(endedAttempts(command))
        .enter(held ? CommandPhase.HELD : CommandPhase.QUEUED);
  }
}
