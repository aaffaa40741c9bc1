package csgrid.cloud.sga.slurm.client;

import static csgrid.cloud.files.Shell.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.result.ResultFile;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.sga.slurm.job.JobFiles;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import csgrid.cloud.sga.slurm.site.SiteConfig;
import csgrid.cloud.sga.slurm.tracking.JobAction;
import csgrid.cloud.sga.slurm.tracking.JobFolder;
import csgrid.cloud.sga.slurm.tracking.PollResult;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ScriptResult;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.trees.HostLogs;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls the functions of {@code cluster.sh}, and counts the calls to Slurm. It is thread-safe. */
public final class SlurmClient {
  private static final String FUNCTIONS = new ShellScript(SlurmClient.class, "cluster.sh").text();

  /** The version of the files in an attempt's folder. */
  private static final String LAYOUT = "/v1/";

  private final ScriptHost host;
  private final SlurmSettings settings;
  private final JobFiles files;
  private final LongSupplier millis;
  private final String stateFolder;
  private final String jobPrefix;
  private final String preamble;
  private volatile SiteConfig site = new SiteConfig("");
  private volatile TokenBucket calls;

  /** The owner's id keeps these jobs and their folders apart from those of any other SGA. */
  public SlurmClient(
      ScriptHost host,
      SlurmSettings settings,
      String jobsFolder,
      String owner,
      @Nullable TreeStore store,
      LongSupplier millis)
      throws IOException {
    this.host = host;
    this.settings = settings;
    this.files = new JobFiles(settings, store);
    this.millis = millis;
    this.stateFolder = jobsFolder + LAYOUT + owner;
    this.jobPrefix = "sga-" + owner + "-";
    this.calls = new TokenBucket(site.burstOfCalls, site.callsPerSecond, millis);
    if (stateFolder.contains("\\")) {
      throw new IOException(
          "Slurm cannot write below "
              + stateFolder
              + ". Set slurm_state_path to a folder with no backslash");
    }
    this.preamble =
        String.join(
            "\n",
            "state=" + quote(stateFolder),
            "limit=" + BigDecimal.valueOf(settings.commandTimeout(), 3),
            "bin=" + quote(settings.binFolder().orElse("")),
            "conf=" + quote(settings.confFile().orElse("")),
            "passed=" + quote(String.join(" ", settings.passedVariables())),
            FUNCTIONS);
  }

  /** Checks that Slurm answers, learns the site's limits, and gives the keys that have a folder. */
  public Set<String> prepare() throws IOException {
    Set<String> keys = new HashSet<>(lines(text("use Slurm", "prepare")));
    keys.remove("");
    site = new SiteConfig(text("read Slurm's configuration", "show_config"));
    calls = new TokenBucket(site.burstOfCalls, site.callsPerSecond, millis);
    calls.spend(2);
    return keys;
  }

  /** Takes or renews the lease, or else names who has renewed it within that many seconds. */
  public Optional<String> claimLease(String holder, long seconds) throws IOException {
    String rival =
        text("claim the SGA's folder", call("claim_lease", Arrays.asList(holder, "" + seconds)));
    return Optional.of(rival.trim()).filter(name -> !name.isEmpty());
  }

  public void releaseLease(String holder) throws IOException {
    run("give up the SGA's folder", call("release_lease", Collections.singleton(holder)));
  }

  public SiteConfig site() {
    return site;
  }

  /** How many calls the site's rate limit allows now. */
  public int callsAllowed() {
    return calls.available();
  }

  /** Why no job could run this task. */
  public Optional<String> flaw(Task task, Needs needs) throws IOException {
    return files.flaw(task, needs);
  }

  public String stateFolder() {
    return stateFolder;
  }

  String folderOf(String key) {
    return stateFolder + "/" + key;
  }

  public SbatchAnswer tryOptions(List<String> options) throws IOException {
    calls.spend(1);
    return SbatchAnswer.parse(text("ask sbatch", call("try_options", options)));
  }

  public SbatchAnswer submit(String key, CommandRecord command, List<String> options)
      throws IOException {
    JobFiles.Job job = files.of(command, jobPrefix + key, folderOf(key), site);
    List<String> words = new ArrayList<>(options);
    Collections.addAll(
        words,
        "--job-name=" + jobPrefix + key,
        "--comment=" + command.id().replaceAll("[^\\w@.+-]", "_").replaceFirst("(.{200}).+", "$1"),
        "--chdir=/",
        "--output=" + folderOf(key).replace("%", "%%") + "/slurm-%j.log",
        // A site may requeue a job all the same, and the log has why its first run ended.
        "--open-mode=append",
        "--export=ALL",
        "--no-requeue");
    calls.spend(1);
    return SbatchAnswer.parse(
        text(
            "submit a job",
            call("make_folder", job.files(), key)
                + " && "
                + call("submit", words, key, job.script())));
  }

  /** Removes the folder of an attempt that got no job. False if a job has claimed it after all. */
  public boolean withdraw(String key) throws IOException {
    return !text("remove a job's folder", call("withdraw", Collections.singleton(key))).isEmpty();
  }

  /** Whether a job has started or ended since the last poll. Slurm is not asked. */
  public boolean hasNews() throws IOException {
    return !text("look for news of jobs", "check_news").isEmpty();
  }

  /** One call of squeue for all jobs, and one for each of these. */
  public PollResult poll(List<String> missingJobs) throws IOException {
    calls.spend(1 + missingJobs.size());
    return new PollResult(
        text("ask Slurm for its jobs", call("poll", missingJobs)),
        jobPrefix,
        System.currentTimeMillis());
  }

  /** First takes the claims of the attempts to fence, where no job has. */
  public Map<String, JobFolder> readFolders(Collection<String> keys, List<String> toFence)
      throws IOException {
    return JobFolder.parse(
        text("read the jobs' folders", call("describe", keys, String.join(" ", toFence))));
  }

  public NodeInventory listNodes() throws IOException {
    // sinfo asks for the partitions and for the nodes.
    calls.spend(2);
    return new NodeInventory(lines(text("list Slurm's nodes", "list_nodes")));
  }

  public void steer(JobAction action, List<String> jobIds) throws IOException {
    calls.spend(jobIds.size());
    run(
        action.name().toLowerCase(Locale.ROOT) + " job " + String.join(", ", jobIds),
        call("steer", jobIds, action.name()));
  }

  /** Writes the result of one of CSGrid's commands, and removes the folders of these attempts. */
  public void publish(CommandRecord command, List<String> keys) throws IOException {
    String result = new String(ResultFile.render(command, Collections.emptyList()), UTF_8);
    run(
        "write the result of command " + command.id(),
        call("publish", keys, JobFiles.outputFolder(command.task()), result));
  }

  public void removeFolders(List<String> keys) throws IOException {
    run("remove the folders of ended jobs", call("remove_folders", keys));
  }

  /** For when no command is open. Only files that could not be fetched stay. */
  public void removeEverything() throws IOException {
    run(
        "remove the SGA's folder",
        call("remove_everything", Collections.singleton(HostView.TREES)));
  }

  Optional<LiveLogs.Piece> readLog(String path, long offset, int most) throws IOException {
    return HostLogs.readPiece(host, path, offset, most, LiveLogs.Piece::new);
  }

  byte[] run(String action, String script) throws IOException {
    Duration limit = Duration.ofMillis(3 * settings.commandTimeout());
    ScriptResult result;
    try {
      result = host.run(preamble + script, limit);
    } catch (IOException e) {
      throw new IOException("Cannot " + action + ": " + e.getMessage(), e);
    }
    return result.orThrow(action).stdout();
  }

  /** The shell's call of a function, with the first arguments and then the others. */
  static String call(String function, Collection<String> others, String... first) {
    return Stream.concat(Arrays.stream(first), others.stream())
        .map(word -> " " + quote(word))
        .collect(Collectors.joining("", function, ""));
  }

  private String text(String action, String script) throws IOException {
    return new String(run(action, script), UTF_8);
  }

  private static List<String> lines(String text) {
    return Arrays.asList(text.split("\n", -1));
  }
}
