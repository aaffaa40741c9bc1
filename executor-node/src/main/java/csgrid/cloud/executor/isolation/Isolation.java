package csgrid.cloud.executor.isolation;

import csgrid.cloud.executor.network.Firewall;
import csgrid.cloud.executor.process.CommandGroups;
import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.executor.sandbox.plain.RealFolderSandbox;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.settings.CommandSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What keeps commands in on this machine.
 *
 * @param lacks the parts of the full sandbox that were wanted and could not be had
 */
public record Isolation(
    Sandbox sandbox,
    @Nullable CommandGroups groups,
    List<MissingPart> lacks,
    boolean allowsNetwork) {
  private static final Logger LOG = LoggerFactory.getLogger(Isolation.class);

  /** A missing part, with the reason and the administrator's fix. */
  public record MissingPart(String part, String reason, String fix) {
    String explain() {
      return "no " + part + ", because " + reason + ". " + fix + ".";
    }
  }

  /**
   * Tries each part for real, since they are often installed but forbidden.
   *
   * @param identityEndpoint where the executor gets its tokens, which commands must not reach
   * @param hidden files and folders that commands must not see
   * @param scratch a folder for the trials' files
   */
  public static Isolation open(
      SandboxSettings settings, Optional<URI> identityEndpoint, List<Path> hidden, Path scratch)
      throws IOException, InterruptedException {
    if (settings.kind() == SandboxKind.NONE) {
      LOG.warn("sga_sandbox is none: commands have no limits, and reach all that this user can");
      return new Isolation(
          new RealFolderSandbox(settings),
          null,
          List.of(),
          settings.network() != CommandSettings.Network.OFF);
    }
    Firewall firewall = new Firewall(settings.blocked(), identityEndpoint);
    Isolation found = new SandboxProbe(settings, firewall, hidden, scratch).run();
    if (found.lacks().isEmpty()) {
      LOG.info("Commands run in the full sandbox");
    } else if (settings.kind() == SandboxKind.FULL) {
      throw new IOException(
          found.lacks().stream()
              .map(MissingPart::explain)
              .collect(
                  Collectors.joining(
                      "\n  ",
                      "sga_sandbox is full, but commands would have\n  ",
                      "\nTo run trusted commands without these, set sga_sandbox to auto.")));
    }
    found.lacks().forEach(lack -> LOG.warn("Commands have {}", lack.explain()));
    return found;
  }

  /** The names of the capabilities that depend on the sandbox, as far as it has them. */
  public Set<String> capabilities() {
    Set<String> all = new HashSet<>(sandbox.capabilities());
    all.add(Capability.SECRETS);
    if (allowsNetwork) {
      all.add(Capability.NETWORK);
    }
    return all;
  }

  /** A sentence for each command's result, or nothing. */
  public String notice() {
    if (lacks.isEmpty()) {
      return "";
    }
    String end = CommandUser.executor().isRoot() ? "." : ". Only root can set all of it up.";
    return lacks.stream()
        .map(lack -> "no " + lack.part())
        .collect(Collectors.joining("; ", "The sandbox was partial: ", end));
  }
}
