package csgrid.cloud.core.daemon;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.needs.NeedsReader;
import csgrid.cloud.core.needs.Requester;
import csgrid.cloud.core.needs.Software;
import csgrid.cloud.core.needs.SoftwareLoader;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.core.status.StatusPage;
import csgrid.cloud.settings.SettingsException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A connected back end, with the administrator's rules and its status page. */
public final class OpenBackend {
  private final Platform.Parts parts;
  private final Backend backend;
  private final NeedsReader needs;
  private final SoftwareLoader software;
  private final @Nullable StatusPage page;

  OpenBackend(
      Platform.Parts parts,
      Backend backend,
      NeedsReader needs,
      SoftwareLoader software,
      @Nullable StatusPage page) {
    this.parts = parts;
    this.backend = backend;
    this.needs = needs;
    this.software = software;
    this.page = page;
  }

  public Platform.Parts parts() {
    return parts;
  }

  /** The one to call, so that the log and the page hear of its commands. */
  public Backend backend() {
    return backend;
  }

  public Optional<StatusPage> page() {
    return Optional.ofNullable(page);
  }

  /** A command's needs: its own parameters, over the rule for its program. */
  public Needs needs(Requester requester, String program, Map<String, String> parameters)
      throws IOException, SettingsException {
    return needs.read(requester, program, parameters).withTenant(parts.tenants().admit(parameters));
  }

  /**
   * Resolves the image's tag, stores the image and the mounts, and seals the secrets. It may take
   * minutes, so call it once for a submission.
   */
  public Software software(
      Requester requester, String program, Map<String, String> parameters, Sources sources)
      throws IOException, SettingsException {
    return software.load(requester, program, parameters, sources);
  }

  Sources sharedFolders() {
    return software.sharedFolders();
  }
}
