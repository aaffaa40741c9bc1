package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.network.CommandRules;
import csgrid.cloud.executor.network.Firewall;
import csgrid.cloud.executor.network.Tunnel;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.CsgridPaths;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.executor.sandbox.UntrustedFolders;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Capability;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One attempt's files and layers, and what it has borrowed of the machine. */
final class BubblewrapPlace implements Sandbox.Place {
  final BubblewrapSandbox machine;
  final Assignment assignment;

  private final Path visible;
  private final @Nullable CsgridPaths csgridPaths;
  private final Path scratch;
  private final Map<String, Path> trees = new ConcurrentHashMap<>();
  private @Nullable Path snapshot;
  private @Nullable BubblewrapLaunch launch;
  private @Nullable CommandRules rules;
  private @Nullable Tunnel tunnel;
  private String whyNoTunnel = "another of its nodes cannot join one, as an older executor cannot";
  private String notice = "";

  BubblewrapPlace(
      BubblewrapSandbox machine,
      Assignment assignment,
      Path visible,
      @Nullable CsgridPaths csgridPaths,
      Path scratch) {
    this.machine = machine;
    this.assignment = assignment;
    this.visible = visible;
    this.csgridPaths = csgridPaths;
    this.scratch = scratch;
  }

  @Override
  public Path scratch() {
    return scratch;
  }

  @Override
  public Path visibleFolder() {
    return visible;
  }

  @Override
  public void show(String tree, Path unpacked) {
    trees.put(tree, unpacked);
  }

  /** Bound paths and streams are found by looking into the folder, which must then hold all. */
  @Override
  public boolean canLayOver() {
    return machine.users() != null
        && !assignment.task().requiredCapabilities().contains(Capability.STEPS)
        && machine.overlays().getAsBoolean();
  }

  @Override
  public boolean layOver(Path unpacked) throws IOException {
    if (!canLayOver()) {
      return false;
    }
    Files.setPosixFilePermissions(
        Files.createDirectories(sandboxFolder()), Files.getPosixFilePermissions(unpacked));
    snapshot = unpacked;
    return true;
  }

  @Override
  public Set<TreePath> removedPaths() throws IOException {
    return snapshot == null ? Set.of() : UpperFolder.flatten(sandboxFolder(), snapshot);
  }

  @Override
  public @Nullable Tunnel openTunnel(InetAddress machineAddress) {
    try {
      tunnel = hasNetwork() || machine.firewall() == null ? null : Tunnel.open(machineAddress);
    } catch (IOException e) {
      whyNoTunnel = e.getMessage() + ". " + Tunnel.ADVICE;
      if (machine.settings().kind() == SandboxKind.FULL) {
        throw new IllegalArgumentException(
            "this machine cannot keep a command to its own nodes: " + whyNoTunnel, e);
      }
    }
    return tunnel;
  }

  @Override
  public Launch prepare(@Nullable MemberView member) throws IOException {
    connect(member);
    BubblewrapLaunch prepared = new BubblewrapLaunch(this, member, rules);
    launch = prepared;
    CommandUser user = prepared.user();
    user.give(Files.createDirectory(temporaryFolder()));
    user.giveAll(sandboxFolder());
    if (member != null) {
      user.give(member.notices());
    }
    if (csgridPaths != null && csgridPaths.hasSeparateProgram()) {
      Path program = programFolder();
      if (visible.startsWith(csgridPaths.program())) {
        UntrustedFolders.ensure(
            program, program.resolve(csgridPaths.program().relativize(visible)));
      }
      user.giveAll(program);
    }
    return prepared;
  }

  @Override
  public String notice() {
    return notice;
  }

  @Override
  public void release() {
    if (launch != null) {
      launch.ended();
    }
    if (rules != null) {
      rules.close();
    }
    if (tunnel != null) {
      tunnel.close();
    }
  }

  Optional<Path> snapshot() {
    return Optional.ofNullable(snapshot);
  }

  /** Where CSGrid's program is to show, if it lies outside the working folder. */
  Optional<Path> program() {
    return Optional.ofNullable(csgridPaths)
        .filter(CsgridPaths::hasSeparateProgram)
        .map(CsgridPaths::program);
  }

  Path unpacked(@Nullable String tree, String what) {
    Path folder = tree == null ? null : trees.get(tree);
    if (folder == null) {
      throw new IllegalArgumentException(what + " was not sent to the machine");
    }
    return folder;
  }

  boolean hasNetwork() {
    return machine.settings().givesNetwork(assignment.task());
  }

  private void connect(@Nullable MemberView member) throws IOException {
    Firewall firewall = machine.firewall();
    if (hasNetwork()) {
      rules = firewall == null ? null : firewall.open(assignment.attemptKey());
    } else if (member != null && member.tunnel() == null) {
      confine(member, firewall);
    }
  }

  private void confine(MemberView member, @Nullable Firewall firewall) {
    String reason = "it has the executor's user";
    if (firewall != null) {
      try {
        rules = firewall.confine(assignment.task().commandId(), member.addresses());
        notice =
            "The command had firewall rules but no network of its own, because "
                + whyNoTunnel
                + ".";
        return;
      } catch (IOException e) {
        reason = e.getMessage() + ". " + Firewall.ADVICE;
      }
    }
    if (machine.settings().kind() == SandboxKind.FULL) {
      throw new IllegalArgumentException(
          "nothing on " + member.node() + " can keep a command to its own nodes: " + reason);
    }
    notice = "The command could reach more than its own nodes, because " + reason + ".";
  }
}
