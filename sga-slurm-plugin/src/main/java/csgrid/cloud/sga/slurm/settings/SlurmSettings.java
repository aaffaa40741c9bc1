package csgrid.cloud.sga.slurm.settings;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csgrid.cloud.core.BackendSettings;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import csgrid.cloud.ssh.SshSettings;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.ssh.trees.HostSandbox;
import csgrid.cloud.store.collection.CollectionRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** The settings of an SGA for Slurm. Times are in milliseconds. */
@Value.Immutable
public interface SlurmSettings {
  /** What Slurm's names are made of. A comma, bar or bracket would be an expression. */
  String NAME = "[A-Za-z0-9_][A-Za-z0-9_.+-]*";

  ValueType<String> NAME_TYPE = ValueType.matching(NAME, "one name");
  ValueType<String> CLUSTER_PATH = ValueType.matching("/[^\\x00-\\x1f]*", "an absolute path");

  Setting<String> BIN_PATH =
      Setting.of("slurm_bin_path", CLUSTER_PATH, "the folder of sbatch, if it is not on the PATH");
  Setting<String> CONF_PATH =
      Setting.of("slurm_conf_path", CLUSTER_PATH, "the slurm.conf to use, if not the usual one");
  Setting<String> STATE_PATH =
      Setting.of(
          "slurm_state_path", CLUSTER_PATH, "a folder for the jobs' state that all nodes share");
  Setting<String> PARTITION =
      Setting.of("slurm_partition", NAME_TYPE, "the partition of a command that names no pool");
  Setting<String> ACCOUNT = Setting.of("slurm_account", NAME_TYPE, "the account to charge");
  Setting<String> QOS = Setting.of("slurm_qos", NAME_TYPE, "the jobs' quality of service");
  Setting<String> OPTIONS =
      Setting.of(
          "slurm_sbatch_options",
          ValueType.matching(
              "--[a-z][\\p{Graph}]*(\\s+--[a-z][\\p{Graph}]*)*",
              "a list such as --exclusive --gres=gpu:1"),
          "more options for every job, each as --name or --name=value");
  Setting<String> ENVIRONMENT =
      Setting.of(
          "slurm_pass_environment",
          ValueType.matching("[A-Za-z_]\\w*([,\\s]+[A-Za-z_]\\w*)*", "a list of variables' names"),
          "more variables to pass to Slurm's commands and to jobs");
  Setting<Duration> POLL_INTERVAL =
      Setting.of(
              "slurm_poll_interval",
              ValueType.DURATION,
              "the time between calls of squeue while nothing happens")
          .withDefault("5s");
  Setting<Integer> MAX_PENDING_JOBS =
      Setting.of(
              "slurm_max_pending_jobs",
              ValueType.integer(1, 1_000_000),
              "how many jobs may wait in Slurm's queue before further commands wait in the journal")
          .withDefault("500");
  Setting<Duration> COMMAND_TIMEOUT =
      Setting.of(
              "slurm_command_timeout",
              ValueType.DURATION,
              "how long one of Slurm's commands may take")
          .withDefault("30s");

  Setting<Boolean> IN_PLACE =
      Setting.of(
              "slurm_in_place",
              ValueType.YES_OR_NO,
              "whether commands work in their project itself, and not in a copy of its snapshot."
                  + " That rules out images, graphs, TES and remote users")
          .withDefault("no");

  boolean inPlace();

  HostSandbox sandbox();

  CollectionRules collection();

  /** Empty where Slurm's commands run on this machine. */
  Optional<SshTarget> ssh();

  /** What the transfer plugin needs to reach the same machine. None is a secret. */
  Map<String, String> sshProperties();

  Optional<String> binFolder();

  Optional<String> confFile();

  Optional<String> stateFolder();

  Optional<String> partition();

  /** For every job. */
  List<String> options();

  List<String> passedVariables();

  long pollInterval();

  long commandTimeout();

  int maxAttempts();

  int maxPendingJobs();

  long logLimit();

  Duration leftoverWait();

  Duration journalRetention();

  int maxQueue();

  /** Zero is no limit. */
  long maxWallTime();

  /** How long a request may still take effect, or a file stay unseen, after it was sent. */
  default long patience() {
    return 2 * commandTimeout();
  }

  static SlurmSettings read(Settings settings) {
    ImmutableSlurmSettings.Builder slurm =
        ImmutableSlurmSettings.builder()
            .binFolder(settings.find(BIN_PATH))
            .confFile(settings.find(CONF_PATH))
            .stateFolder(settings.find(STATE_PATH))
            .inPlace(settings.get(IN_PLACE))
            .sandbox(HostSandbox.read(settings))
            .collection(CollectionRules.read(settings))
            .partition(settings.find(PARTITION))
            .pollInterval(settings.get(POLL_INTERVAL).toMillis())
            .commandTimeout(settings.get(COMMAND_TIMEOUT).toMillis())
            .maxPendingJobs(settings.get(MAX_PENDING_JOBS))
            .logLimit(settings.get(CommandSettings.LOG_LIMIT))
            .leftoverWait(settings.get(CommandSettings.LEFTOVER_WAIT))
            .maxQueue(settings.get(BackendSettings.MAX_QUEUE))
            .journalRetention(BackendSettings.journalRetention(settings))
            .maxAttempts(settings.get(BackendSettings.MAX_ATTEMPTS))
            .maxWallTime(
                settings.find(BackendSettings.MAX_WALL_TIME).orElse(Duration.ZERO).toMillis());
    settings.find(ACCOUNT).ifPresent(account -> slurm.addOptions("--account=" + account));
    settings.find(QOS).ifPresent(qos -> slurm.addOptions("--qos=" + qos));
    settings.find(ENVIRONMENT).ifPresent(names -> slurm.addPassedVariables(names.split("[,\\s]+")));
    for (String option :
        settings.find(OPTIONS).map(text -> text.split("\\s+")).orElse(new String[0])) {
      slurm.addOptions(option);
      if (option.matches(
          "--(array|clusters|export|hold|job-name|open-mode|output|error|requeue|test-only|wait|wrap)(=.*)?")) {
        settings.reject(OPTIONS, option + " would keep the SGA from following its jobs. Remove it");
      }
    }
    if (SshSettings.ALL.stream().anyMatch(setting -> settings.text(setting).isPresent())) {
      slurm.ssh(SshSettings.read(settings));
      for (Setting<?> setting : SshSettings.ALL) {
        settings.text(setting).ifPresent(text -> slurm.putSshProperties(setting.key(), text));
      }
    } else if ("ssh-datatransfer"
        .equals(settings.properties().getProperty(ISGADataTransfer.TRANSFER_NAME_PROPERTY))) {
      settings.reject(
          SshSettings.HOST,
          "is needed for ssh-datatransfer. Set it to " + SshSettings.HOST.description());
    }
    return slurm.build();
  }
}
