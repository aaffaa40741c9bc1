package csgrid.cloud.sga.slurm.job;

import static csgrid.cloud.files.Shell.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.rules.CapabilityRules;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.protocol.supervisor.ImmutableInvocation;
import csgrid.cloud.protocol.supervisor.Invocation;
import csgrid.cloud.protocol.supervisor.Supervisor;
import csgrid.cloud.protocol.view.TaskSteps;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.SiteConfig;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.trees.HostSandbox;
import csgrid.cloud.ssh.trees.Inventory;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an attempt's folder holds for its job, and where the job works and leaves its logs. */
public final class JobFiles {
  private static final String BATCH_SCRIPT = new ShellScript(JobFiles.class, "job.sh").text();
  private static final String LAUNCHER = new ShellScript(JobFiles.class, "launch.sh").text();
  private static final String SUPERVISOR = new String(Supervisor.script(), UTF_8);
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final SlurmSettings settings;
  private final @Nullable TreeStore store;

  /** What sbatch is given: the script, and each file's name and then its text. */
  public static final class Job {
    private final List<String> files = new ArrayList<>();
    private String script = BATCH_SCRIPT;

    public List<String> files() {
      return Collections.unmodifiableList(files);
    }

    public String script() {
      return script;
    }
  }

  /** Without a store, jobs work in place and have no images. */
  public JobFiles(SlurmSettings settings, @Nullable TreeStore store) {
    this.settings = settings;
    this.store = store;
  }

  /** Why no job could run this task. */
  public Optional<String> flaw(Task task, Needs needs) throws IOException {
    Optional<String> lack = CapabilityRules.refusal(task, capabilitiesFor(task));
    ProjectFiles project = task.project();
    if (lack.isPresent()) {
      return lack;
    } else if (store == null && !task.trees().isEmpty()) {
      return Optional.of("With slurm_in_place, jobs work in the project itself. Give no snapshot");
    } else if (project != null && !project.path().startsWith("/")) {
      return Optional.of("Give the project's absolute path");
    } else if (needs.spansNodes() && (HostView.isNeededBy(task) || settings.sandbox().isFull())) {
      return Optional.of(
          "On Slurm a command on several nodes can have no image, mounts, steps or sandbox, since"
              + " srun starts its processes outside them. Use one node, or another SGA");
    } else if (needs.spansNodes() && HostView.namesItsProject(task)) {
      return Optional.of(
          "On several Slurm nodes a command works in a copy that is not at the project's path."
              + " Name the project's files by relative paths");
    }
    try {
      invocation("key", task, needs, "/", Duration.ZERO).encode();
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of("It cannot be run, because " + e.getMessage());
    }
  }

  /**
   * All that sbatch is given for a command.
   *
   * @param jobName is unique on a node, even where other SGAs use the same account
   * @throws StoreException if the command can never be run
   */
  public Job of(CommandRecord command, String jobName, String folder, SiteConfig site)
      throws IOException {
    Task task = command.task();
    Job job = new Job();
    if (command.needs().spansNodes()) {
      Collections.addAll(job.files, "bin/launch", LAUNCHER);
      Map<String, String> environment = new LinkedHashMap<>(task.environment());
      environment.computeIfPresent("PATH", (name, path) -> folder + "/bin:" + path);
      task = ImmutableTask.copyOf(task).withEnvironment(environment);
    }
    Optional<String> snapshot = snapshotOf(task);
    if (snapshot.isPresent()) {
      Collections.addAll(job.files, "list.sh", Inventory.scriptForProject(folder));
    }
    try {
      Invocation invocation = invocation(jobName, task, command.needs(), folder, site.killWait);
      Collections.addAll(job.files, "invocation", FileNames.fromBytes(invocation.encode()));
      addSecrets(job, task.secrets(), jobName);
    } catch (IllegalArgumentException | FileSystemException e) {
      throw new StoreException("It cannot be run, because " + FileFaults.describe(e), e);
    }
    String terms =
        String.join(
            "\n",
            "workdir=" + quote(workingFolder(task, folder)),
            "logs=" + quote(logFolder(task, folder)),
            "snapshot="
                + quote(
                    snapshot.map(tree -> folder + "/../" + HostView.TREES + "/" + tree).orElse("")),
            "preemptible=" + (site.preempts ? "yes\n" : "\n"));
    Collections.addAll(job.files, "supervisor.sh", SUPERVISOR, "job", terms);
    return job;
  }

  /** The snapshot of which the task's job works in a copy, if it does not work in place. */
  public static Optional<String> snapshotOf(Task task) {
    return Optional.ofNullable(task.project()).map(ProjectFiles::tree);
  }

  /** CSGrid names a folder for the logs. A project gets no file of ours. */
  public static String logFolder(Task task, String jobFolder) {
    return task.project() == null ? outputFolder(task) : jobFolder;
  }

  public static String outputFolder(Task task) {
    return task.rootFolder() + "/" + task.outputFolder();
  }

  private Set<String> capabilitiesFor(Task task) {
    Set<String> offered = new HashSet<>();
    Collections.addAll(
        offered, Capability.PROJECTS, Capability.MOUNTS, Capability.SECRETS, Capability.NETWORK);
    if (store != null) {
      offered.add(Capability.IMAGES);
    }
    if (snapshotOf(task).isPresent()) {
      Collections.addAll(offered, Capability.OUTPUTS, Capability.STEPS);
    }
    return offered;
  }

  private static void addSecrets(Job job, @Nullable SealedSecrets secrets, String jobName)
      throws IOException {
    if (secrets != null) {
      SplitSecrets halves = new SplitSecrets(secrets, jobName);
      Collections.addAll(job.files, "half", halves.inFolder);
      job.script = BATCH_SCRIPT.replace("\nhalf=''\n", "\nhalf='" + halves.inScript + "'\n");
    }
  }

  private static String workingFolder(Task task, String jobFolder) {
    ProjectFiles project = task.project();
    if (project == null) {
      return task.rootFolder() + "/" + task.sandbox();
    }
    return project.tree() == null ? project.path() : jobFolder + "/" + TreeStore.PROJECT;
  }

  private Invocation invocation(
      String key, Task task, Needs needs, String jobFolder, Duration killWait) {
    ImmutableInvocation.Builder invocation =
        Invocation.of(key, task, workingFolder(task, jobFolder))
            .environment(TaskSteps.threadCounts(needs.cores()))
            .logLimit(settings.logLimit())
            .leftoverWait(settings.leftoverWait());
    HostSandbox sandbox = settings.sandbox();
    // On its other nodes a gang would find the user's own folder at the project's path.
    if (needs.spansNodes() || !(sandbox.wantsViewFor(task) || snapshotOf(task).isPresent())) {
      // Slurm's own kill ends the grace.
      return invocation.grace(killWait.plusSeconds(5)).build();
    }
    // SIGTERM ends bubblewrap, and Slurm may then lose sight of the command. So we must kill first.
    return invocation
        .view(
            sandbox.viewOf(task, store).withGpus(needs.resources().count(ResourceVector.GPUS) > 0))
        .grace(killWait.compareTo(SECOND) > 0 ? killWait.minus(SECOND) : Duration.ZERO)
        .build();
  }
}
