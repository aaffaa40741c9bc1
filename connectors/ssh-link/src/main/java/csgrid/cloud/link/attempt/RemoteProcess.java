package csgrid.cloud.link.attempt;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Shell;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.ImmutableInvocation;
import csgrid.cloud.protocol.supervisor.Invocation;
import csgrid.cloud.protocol.supervisor.Supervisor;
import csgrid.cloud.protocol.view.TaskSteps;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.tar.TarUpload;
import csgrid.cloud.ssh.trees.HostSandbox;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.time.Duration;

/** The calls to attempt.sh for one attempt. Each is safe to repeat after a lost connection. */
final class RemoteProcess {
  private static final ShellScript ATTEMPT = new ShellScript(RemoteProcess.class, "attempt.sh");
  private static final ShellScript MOUNT = new ShellScript(RemoteProcess.class, "mount.sh");
  private static final int PRIVATE = 0600;

  /** The supervisor waits this much longer than attempt.sh, which is the one that uses force. */
  private static final Duration SUPERVISOR_LEEWAY = Duration.ofSeconds(10);

  private final MachineSession machine;
  private final String key;
  private final Assignment assignment;
  private final Task task;
  private final long graceSeconds;
  private final long wallLimitSeconds;

  RemoteProcess(MachineSession machine, Assignment assignment) {
    this.machine = machine;
    this.key = assignment.attemptKey();
    this.assignment = assignment;
    this.task = assignment.task();
    this.graceSeconds = seconds(machine.settings.terminateGrace().toMillis());
    this.wallLimitSeconds = seconds(assignment.wallLimitMillis());
  }

  static long seconds(long millis) {
    return (millis + 999) / 1000;
  }

  RemoteState start() throws IOException {
    try {
      // A script reaches its shell through a pipe, so the secrets are in no file and no argument.
      String secrets = Invocation.secretsText(assignment.unlocked().openSecrets());
      return new RemoteState(
          scripts()
              .pipeTo(machine.host, MachineSession.SCRIPT.with("start", key, secrets))
              .orThrow("start the command")
              .stdoutText());
    } catch (IllegalArgumentException e) {
      throw new StoreException("Cannot start the command: " + e.getMessage(), e);
    }
  }

  /** Carries out the wish, and returns at the end, at a nudge or after this long. */
  RemoteState follow(Wish wish, long waitSeconds) throws IOException {
    return new RemoteState(machine.ask("follow the command", "follow", key, wish, waitSeconds));
  }

  void nudge() throws IOException {
    machine.host.run(MachineSession.SCRIPT.with("nudge", key));
  }

  ImmutableOutcome outcomeOf(RemoteState ended) {
    return ended.outcome(wallLimitSeconds, graceSeconds);
  }

  /** Frees the disk for the machine's next command. */
  void clear() throws IOException {
    machine.host.run(
        task.project() == null
            ? MachineSession.SCRIPT.with("discard", key, sandbox())
            : MachineSession.SCRIPT.with("discard", key));
  }

  private String sandbox() {
    return task.rootFolder() + "/" + task.sandbox();
  }

  private TarUpload scripts() throws IOException {
    ProjectFiles project = task.project();
    TarUpload upload = new TarUpload().add(Supervisor.script(), PRIVATE, "supervisor.sh");
    // The supervisor starts in the attempt's folder.
    ImmutableInvocation invocation =
        invocation(project == null ? sandbox() : "./" + TreeStore.PROJECT);
    HostSandbox sandbox = machine.settings.sandbox();
    String mountAt = "";
    if (sandbox.wantsViewFor(task)) {
      invocation = invocation.withView(sandbox.viewOf(task, machine.storage.store.trees()));
    } else if (project != null) {
      mountAt = project.path();
      upload.add(invocation.withFolder(mountAt).encode(), PRIVATE, "invocation.mounted");
      upload.add(MOUNT.bytes(), PRIVATE, "mount.sh");
    }
    String terms =
        String.format(
            "key=%s wall_limit=%s grace=%s project=%s server_boot=%s\n",
            Shell.quote(key),
            wallLimitSeconds,
            graceSeconds,
            Shell.quote(mountAt),
            Shell.quote(ServerBoot.id()));
    upload.add(invocation.encode(), PRIVATE, "invocation");
    // Last, so that a stream that is cut short starts nothing.
    return upload
        .add(FileNames.toBytes(terms), PRIVATE, "terms")
        .add(ATTEMPT.bytes(), PRIVATE, "attempt");
  }

  private ImmutableInvocation invocation(String folder) {
    return Invocation.of(key, task, folder)
        .environment(TaskSteps.threadCounts(assignment.cores()))
        .logLimit(machine.settings.logLimit())
        .leftoverWait(machine.settings.leftoverWait())
        .grace(Duration.ofSeconds(graceSeconds).plus(SUPERVISOR_LEEWAY))
        .build();
  }
}
