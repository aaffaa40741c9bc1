package csgrid.cloud.core.needs;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.images.ImageName;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.immutables.value.Value;

/** The software that a command's parameters ask for, or a rule does. Nothing has been read yet. */
@Value.Immutable
interface SoftwareRequest {
  /** Has the settings reference list these keys as a rule's. */
  String RULE_PREFIX = ProgramRule.PREFIX;

  Setting<ImageName> IMAGE =
      Setting.of("image", ImageName.TYPE, "the container image that the command runs in");
  Setting<String> REGISTRY_LOGIN =
      Setting.of(
          "registry_login",
          ValueType.TEXT,
          "file:PATH or env:NAME, which holds USER:PASSWORD for the image's registry, or Docker's"
              + " config.json");
  Setting<List<String>> MOUNT =
      Setting.of(
          "mount",
          new ValueType<>(
              "absolute paths below /, with colons between them",
              Collections.emptyList(),
              text ->
                  paths(text, true).stream().map(path -> "/" + path).collect(Collectors.toList())),
          "the folders that the command can read at the same paths");
  Setting<Boolean> NETWORK =
      Setting.of("network", ValueType.YES_OR_NO, "whether the command has the machine's network");
  Setting<List<TreePath>> CHECKPOINT =
      Setting.of(
          "checkpoint",
          new ValueType<>(
              "paths below the working folder, with colons between them",
              Collections.emptyList(),
              text -> paths(text, false)),
          "the files and folders with which the command's next attempt starts");
  Setting<Duration> CHECKPOINT_INTERVAL =
      Setting.of("checkpoint_interval", ValueType.DURATION, "the time between checkpoints");
  Setting<String> ENV =
      Setting.of("env_VARIABLE", ValueType.TEXT, "the value of the command's VARIABLE");
  Setting<String> SECRET =
      Setting.of(
          "secret_VARIABLE",
          ValueType.TEXT,
          "file:PATH or env:NAME, which holds the secret value of the command's VARIABLE");

  Optional<ImageName> image();

  @Value.Redacted
  Optional<String> registryLogin();

  List<String> mounts();

  Map<String, String> environment();

  /** Each variable's name, and where its value is or the value itself. */
  @Value.Redacted
  Map<String, String> secrets();

  Optional<Boolean> network();

  Optional<List<TreePath>> checkpoints();

  Optional<Duration> checkpointInterval();

  /** Reads all but the variables and secrets. */
  static ImmutableSoftwareRequest.Builder read(Settings settings, String prefix) {
    return ImmutableSoftwareRequest.builder()
        .image(settings.find(IMAGE.under(prefix)))
        .mounts(settings.find(MOUNT.under(prefix)).orElse(Collections.emptyList()))
        .network(settings.find(NETWORK.under(prefix)))
        .checkpoints(settings.find(CHECKPOINT.under(prefix)))
        .checkpointInterval(settings.find(CHECKPOINT_INTERVAL.under(prefix)));
  }

  static List<TreePath> paths(String text, boolean absolute) {
    List<String> typed = Parameters.splitPaths(text);
    List<TreePath> paths =
        typed.stream().map(TreePath::parse).distinct().collect(Collectors.toList());
    if (paths.isEmpty()
        || paths.contains(TreePath.ROOT)
        || typed.stream().anyMatch(path -> path.startsWith("/") != absolute)) {
      throw new IllegalArgumentException();
    }
    return paths;
  }
}
