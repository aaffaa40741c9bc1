package csgrid.cloud.cli.cloud;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.cli.common.Distribution;
import csgrid.cloud.cli.common.TemporaryFolder;
import csgrid.cloud.core.daemon.Platform;
import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.sga.aws.AwsServices;
import csgrid.cloud.sga.azure.AzureServices;
import csgrid.cloud.sga.fogbow.FogbowPlatform;
import csgrid.cloud.sga.slurm.SlurmPlatform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code --on} chooses. */
public enum Backend {
  AZURE,
  FOGBOW,
  SLURM,
  /** Last, since any other's settings may have keys for S3. */
  AWS;

  /** The first back end that has keys in these settings, or Azure if none has. */
  public static Backend of(Properties settings) {
    for (Backend backend : values()) {
      if (backend.isNamedIn(settings)) {
        return backend;
      }
    }
    return AZURE;
  }

  /** Empty for a plugin that is not one of ours. */
  public static Optional<Backend> named(String connector) {
    return Stream.of(values()).filter(backend -> backend.connector().equals(connector)).findAny();
  }

  /** Its code, for a server that calls it directly. */
  public Platform platform(Settings settings) {
    return switch (this) {
      case AZURE -> AzureServices.platform(settings);
      case AWS -> AwsServices.platform(settings);
      case FOGBOW -> new FogbowPlatform(settings);
      case SLURM -> new SlurmPlatform(settings);
    };
  }

  /** Whether the settings have keys of this back end. */
  public boolean isNamedIn(Properties settings) {
    return settings.stringPropertyNames().stream()
        .anyMatch(key -> key.startsWith(connector() + "_"));
  }

  /** The name of the SGA's extension, and the word after {@code --on}. */
  public String connector() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Whether its nodes are there without sga, and outlast it. */
  public boolean isCluster() {
    return this == SLURM;
  }

  /** What {@link #startLocally} does, for the display. */
  public String opening() {
    return isCluster()
        ? "Using the Slurm on the PATH"
        : "Starting a local cloud. It imitates "
            + connector()
            + " on this computer, and costs nothing";
  }

  /** Where a short-lived server keeps its files. */
  public Path workFolder(@Nullable Properties settings) throws IOException {
    return isCluster() ? LocalSlurm.sharedFolder(settings) : TemporaryFolder.USUAL_PARENT;
  }

  /**
   * Starts only the stand-ins that this back end needs. The parent of {@code folder} is the
   * server's own, and is hidden from commands.
   */
  public LocalBackend startLocally(
      Path folder, Distribution distribution, Duration bootDelay, Consumer<String> progress)
      throws IOException {
    Path home = requireNonNull(folder.toAbsolutePath().getParent());
    return switch (this) {
      case AZURE ->
          LocalBackend.of(
              LocalCloud.builder(folder)
                  .executor(distribution.executor())
                  .bootDelay(bootDelay)
                  .promptDeletions()
                  .progress(progress)
                  .start(),
              home);
      case AWS -> LocalBackend.of(LocalAws.start(folder, distribution.executor(), bootDelay), home);
      case FOGBOW -> {
        LocalFogbow cloud =
            LocalFogbow.builder(folder).bootDelay(bootDelay).progress(progress).start();
        yield new LocalBackend(
            cloud.settings(), cloud::machines, cloud::machinesCreated, cloud::close);
      }
      case SLURM -> LocalSlurm.use(folder);
    };
  }
}
