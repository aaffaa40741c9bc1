package csgrid.cloud.mock;

import static java.lang.Integer.parseInt;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.mock.corba.Unreachable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import sgaidl.ActionNotSupportedException;
import sgaidl.CompletedCommandInfo;
import sgaidl.InvalidActionException;
import sgaidl.InvalidCommandException;
import sgaidl.InvalidTransitionException;
import sgaidl.JobControlAction;
import sgaidl.MissingParameterException;
import sgaidl.Pair;
import sgaidl.SGACommand;
import sgaidl.SGACommandOperations;
import sgaidl.SystemException;

/** A command whose files are in place. {@link #execute} hands it to the SGA. Thread-safe. */
public final class Command {
  private static final String LOST = "lost";
  private static final String COMPLETED = "completed with times ";
  private static final String FETCHED = "fetched";

  private final Host host;
  private final Sga sga;
  private final String id;
  private final Sandbox sandbox;
  private final CommandFile file;
  private final long number;
  private final CommandLedger ledger;
  private final ProgressWatch watch;
  private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
  private final AtomicBoolean fetchBegun = new AtomicBoolean();

  Command(Host host, Sga sga, Sandbox sandbox, CommandFile file) {
    this.host = host;
    this.sga = sga;
    this.id = file.get("id");
    this.number = Long.parseLong(file.get("number"));
    this.file = file;
    this.sandbox = sandbox;
    this.ledger = new CommandLedger(id, file, host.violations);
    this.watch = new ProgressWatch(id, host.violations);
    if (LOST.equals(ledger.firstReport())) {
      outcome.complete(Outcome.LOST);
    } else if (file.find(FETCHED) != null) {
      outcome.complete(Outcome.COMPLETED);
    }
  }

  /** Calls {@code executeCommand}. Calling this again submits the same id again. */
  public void execute() throws SystemException, MissingParameterException {
    String line = commandLine();
    Pair[] parameters = Dictionaries.toPairs(parameters());
    synchronized (host.submission) {
      ISGADaemon daemon = sga.daemon();
      boolean accepted = false;
      boolean cutOff = false;
      ledger.calling();
      try {
        SGACommand handle = daemon.executeCommand(line, id, parameters);
        if (handle == null) {
          host.violations.add(Rule.NO_NULLS, "executeCommand returned null for " + id);
        }
        watch.follow(handle);
        accepted = true;
      } catch (Unreachable e) {
        cutOff = e.mayHaveArrived();
        throw e;
      } finally {
        if (cutOff) {
          ledger.callCutOff();
          // A forgotten SGA registers again and lists its commands, which settles the matter.
          sga.forget();
        } else {
          ledger.callEnded(accepted);
        }
      }
    }
  }

  /** Asks the SGA to suspend, resume, hold, release or terminate the command. */
  public void control(JobControlAction action)
      throws InvalidActionException, ActionNotSupportedException, InvalidTransitionException {
    SGACommandOperations target =
        handle().orElseThrow(() -> new IllegalStateException("No running SGA holds " + id));
    boolean offered = sga.commandActions().contains(action.toString());
    try {
      target.control(action, null);
    } catch (ActionNotSupportedException e) {
      if (offered) {
        host.violations.add(Rule.CONTROL, action + " is registered, but not supported for " + id);
      }
      throw e;
    } catch (Unreachable e) {
      if (ledger.firstReport() != null) {
        throw new InvalidTransitionException(id + " has ended");
      }
      throw e;
    } catch (RuntimeException e) {
      host.violations.add(Rule.CONTROL, action + " of " + id + " threw " + e);
      throw e;
    }
    if (!offered) {
      host.violations.add(Rule.CONTROL, action + " is not registered, but was taken for " + id);
    }
  }

  /**
   * Waits for the SGA's report and for the changed files.
   *
   * @throws IOException if the files could not be fetched
   */
  public Outcome await(Duration limit) throws IOException, InterruptedException, TimeoutException {
    try {
      return outcome.get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      throw new IOException("Cannot fetch the files of " + id + ": " + cause.getMessage(), cause);
    } catch (TimeoutException e) {
      throw new TimeoutException(
          "Command " + id + " did not end in " + limit + ". Last seen: " + progress());
    }
  }

  /** Whether the SGA has taken the command. Until then {@link #execute} is still to be called. */
  public boolean isAccepted() {
    return ledger.isAccepted();
  }

  /** Whether {@link #await} would return at once. */
  public boolean isDone() {
    return outcome.isDone();
  }

  public String id() {
    return id;
  }

  /** The SGA that it was prepared for. */
  public Sga sga() {
    return sga;
  }

  /** Why each SGA that {@link MockServer#submit} asked before this one did not take it, by name. */
  public Map<String, String> refusals() {
    return file.below("note." + Overflow.REFUSAL_NOTE);
  }

  /** Its place, from 1, among the commands prepared on this folder. */
  public long number() {
    return number;
  }

  public Project project() {
    return sandbox.project();
  }

  /** What {@link CommandRequest#withNote} was given. */
  public Map<String, String> notes() {
    return sandbox.notes();
  }

  public String commandLine() {
    return sandbox.commandLine();
  }

  /** The {@code extraParams} of {@code executeCommand}. */
  public Map<String, String> parameters() {
    return sandbox.parameters();
  }

  /** The sandbox's path below the SGA's root. */
  public String remoteSandbox() {
    return sandbox.remoteFolder();
  }

  /** The server's copy of {@code csbase_command_output_path}. */
  public Path outputFolder() {
    return sandbox.outputFolder();
  }

  /** Reads a text file of {@link #outputFolder}. */
  public String output(String fileName) throws IOException {
    return new String(Files.readAllBytes(outputFolder().resolve(fileName)), UTF_8);
  }

  public FileRecord files() {
    return sandbox.record();
  }

  /** The SGA's object for this command. There is none while the SGA is stopped. */
  public Optional<SGACommandOperations> handle() {
    return Optional.ofNullable(watch.handle());
  }

  /** The first entry of {@code processData} at the last poll. Empty before the first. */
  public Map<String, String> progress() {
    return watch.latest();
  }

  /** Polls now, and gives the new {@link #progress}. */
  public Map<String, String> poll() {
    return watch.poll();
  }

  /** The times that came with {@code commandCompleted}. */
  public Optional<CompletedCommandInfo> completion() {
    return Optional.ofNullable(ledger.firstReport())
        .filter(report -> report.startsWith(COMPLETED))
        .map(report -> report.substring(COMPLETED.length()).split(" ", -1))
        .map(
            times ->
                new CompletedCommandInfo(
                    parseInt(times[0]), parseInt(times[1]), parseInt(times[2])));
  }

  /** How many reports the host has taken, repeats included. */
  public int reports() {
    return ledger.reports();
  }

  /** {@link System#nanoTime} just before {@code executeCommand} was called. */
  public long executeCalledNanos() {
    return ledger.calledNanos();
  }

  /** {@link System#nanoTime} when {@code executeCommand} returned. */
  public long executeReturnedNanos() {
    return ledger.returnedNanos();
  }

  /** {@link System#nanoTime} when the first report arrived, before any file was fetched. */
  public long reportedNanos() {
    return ledger.reportedNanos();
  }

  @Override
  public String toString() {
    return id;
  }

  /** Removes the files of a command that its SGA has refused. */
  void discard() throws IOException {
    FileTrees.delete(sandbox.outputFolder().resolveSibling(""));
    if (sandbox.isCopiedByHost()) {
      try {
        sga.transfer().remove(remoteSandbox().split("/", -1));
      } catch (SGADataTransferException ignored) {
        // A sandbox that is left over must not keep the command from the next SGA.
      }
    }
  }

  boolean isOpen() {
    return ledger.isOpen();
  }

  ProgressWatch watch() {
    return watch;
  }

  void completed(CompletedCommandInfo info) throws InvalidCommandException {
    String times = info.elapsedTimeSec + " " + info.userTimeSec + " " + info.cpuTimeSec;
    if (ledger.report(COMPLETED + times)) {
      fetchIfOwed();
    }
  }

  /** Starts the copy back of a completed command, unless it is done or under way. */
  void fetchIfOwed() {
    if (completion().isPresent() && !isDone() && !fetchBegun.getAndSet(true)) {
      host.fetchers.execute(this::fetchChanges);
    }
  }

  void retrieved(SGACommandOperations handle) {
    ledger.claimed();
    watch.follow(handle);
  }

  void lost() throws InvalidCommandException {
    if (ledger.report(LOST)) {
      outcome.complete(Outcome.LOST);
    }
  }

  void notRetrieved() {
    if (ledger.giveUp(LOST)) {
      outcome.complete(Outcome.LOST);
    }
  }

  private void fetchChanges() {
    try {
      if (sandbox.isCopiedByHost()) {
        Lock writing = host.projects.gate(project()).readLock();
        writing.lock();
        try {
          sandbox.fetchChanges(sga.transfer());
        } finally {
          writing.unlock();
        }
      }
      file.add(FETCHED, "true");
      outcome.complete(Outcome.COMPLETED);
    } catch (IOException | SGADataTransferException | RuntimeException | LinkageError e) {
      outcome.completeExceptionally(e);
    }
  }
}
