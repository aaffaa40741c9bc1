package csgrid.cloud.core.daemon;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.daemon.log.DaemonLog;
import csgrid.cloud.core.needs.NeedsReader;
import csgrid.cloud.core.needs.SoftwareLoader;
import csgrid.cloud.core.status.CommandTrail;
import csgrid.cloud.core.status.StatusPage;
import csgrid.cloud.core.status.StatusSettings;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** One SGA's checked settings, from which CSGrid's adapter or our own server opens its back end. */
public final class BackendSetup {
  private static final Logger LOG = LoggerFactory.getLogger(BackendSetup.class);

  private final Settings settings;
  private final Properties given;
  private final HostSettings host;
  private final Platform platform;
  private final NeedsReader needs;
  private final Optional<StatusSettings> status;

  /** Reports every wrong setting at once, and connects to nothing. */
  public BackendSetup(Properties properties, Function<Settings, Platform> platforms)
      throws SettingsException {
    settings = new Settings(properties).strict();
    given = settings.properties();
    host = HostSettings.read(settings);
    platform = platforms.apply(settings);
    needs = new NeedsReader(settings, platform::misfit);
    status = StatusSettings.read(settings);
    settings.check();
  }

  public HostSettings host() {
    return host;
  }

  /**
   * Connects. The back end is not yet started, and all that needs closing is in {@code resources}.
   */
  public OpenBackend open(Resources resources) throws IOException {
    try (MDC.MDCCloseable unused = DaemonLog.speakFor(host.name())) {
      return connect(resources);
    }
  }

  private OpenBackend connect(Resources resources) throws IOException {
    if (!Files.exists(host.persistenceFolder())) {
      PrivateFiles.folder(host.persistenceFolder());
    }
    resources.add(new DaemonLog(host.name(), host.logFolder().orElse(null), host.logLevel()));
    settings.warnings().forEach(warning -> LOG.warn("Check the settings: {}", warning));
    Platform.Parts parts = platform.open(host, resources);
    Backend backend = CommandTrail.of(resources.add(parts.backend()));
    SoftwareLoader software =
        new SoftwareLoader(
            needs, parts.store(), host.persistenceFolder().resolve(host.fileStem() + ".images"));
    if (!status.isPresent()) {
      return new OpenBackend(parts, backend, needs, software, null);
    }
    StatusPage page =
        resources.add(
            StatusPage.open(status.get(), host.name(), backend, parts.journal(), parts.logs()));
    return new OpenBackend(parts, page.backend(), needs, software, page);
  }

  /** The settings as they were written, before the platform completed them. */
  Properties given() {
    return given;
  }
}
