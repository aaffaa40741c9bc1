package csgrid.cloud.executor.isolation;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.isolation.Isolation.MissingPart;
import csgrid.cloud.executor.network.Firewall;
import csgrid.cloud.executor.process.CommandGroups;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.executor.sandbox.bubblewrap.BubblewrapSandbox;
import csgrid.cloud.executor.sandbox.bubblewrap.CommandUsers;
import csgrid.cloud.executor.sandbox.plain.RealFolderSandbox;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.settings.CommandSettings.Network;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds which parts of the sandbox work here, by running a command in them. */
final class SandboxProbe {
  private static final Logger LOG = LoggerFactory.getLogger(SandboxProbe.class);
  private static final String OWN_USER = "separate user account";
  private static final String BLOCK = "block on the cloud's metadata service";
  private static final String INSTALL =
      "Install version 0.5 or later (apt-get install bubblewrap), and allow namespaces";
  private static final Job.Bounds BOUNDS = new Job.Bounds(2000, Duration.ZERO, Duration.ZERO);
  private static final AppArmor APP_ARMOR = new AppArmor(Path.of("/"));

  private final SandboxSettings settings;
  private final Firewall firewall;
  private final List<Path> hidden;
  private final Path scratch;
  private final List<MissingPart> missing = new ArrayList<>();

  SandboxProbe(SandboxSettings settings, Firewall firewall, List<Path> hidden, Path scratch) {
    this.settings = settings;
    this.firewall = firewall;
    this.hidden = hidden;
    this.scratch = scratch;
  }

  Isolation run() throws IOException, InterruptedException {
    if (!CommandUser.executor().isRoot()) {
      missing.add(new MissingPart(OWN_USER, "the executor is not root", "Start it as root"));
    }
    CommandGroups groups = groups();
    Sandbox sandbox = sandbox();
    if (mayHaveNetwork() && missing.stream().anyMatch(lack -> lack.part().equals(OWN_USER))) {
      missing.add(new MissingPart(BLOCK, "it needs a " + OWN_USER, "Give commands their own user"));
    }
    return new Isolation(sandbox, groups, List.copyOf(missing), mayHaveNetwork());
  }

  private boolean mayHaveNetwork() {
    return settings.network() != Network.OFF;
  }

  private @Nullable CommandGroups groups() throws InterruptedException {
    try {
      CommandGroups groups = CommandGroups.open();
      Cgroup group = groups.create(settings.limits());
      try {
        runCommand(new RealFolderSandbox(settings), group);
        group.account();
      } finally {
        CommandGroups.remove(group);
      }
      return groups;
    } catch (IOException e) {
      missing.add(
          new MissingPart(
              "memory or process limit",
              "cgroups cannot be used (" + FileFaults.describe(e) + ")",
              "Start the executor as a systemd service with Delegate=yes"));
      return null;
    }
  }

  private Sandbox sandbox() throws IOException, InterruptedException {
    if (CommandUser.executor().isRoot()) {
      Optional<String> name = settings.user();
      CommandUser named = name.isPresent() ? CommandUser.named(name.get()) : null;
      try {
        return bubblewrap(named == null ? ownIds() : CommandUsers.only(named), workingFirewall());
      } catch (IOException e) {
        missing.add(
            new MissingPart(
                OWN_USER,
                "the change of user failed (" + FileFaults.describe(e) + ")",
                APP_ARMOR
                    .forChangeOfUser()
                    .orElse("It needs bubblewrap, user namespaces, and unshare from util-linux")));
      }
    }
    try {
      return bubblewrap(null, null);
    } catch (IOException e) {
      missing.add(
          new MissingPart(
              "private files, processes or network",
              "bubblewrap does not work (" + FileFaults.describe(e) + ")",
              APP_ARMOR.forNamespaces().map(fix -> INSTALL + ". " + fix).orElse(INSTALL)));
      return new RealFolderSandbox(settings);
    }
  }

  /** A container's root often has only the first 65,536 ids. */
  private static CommandUsers ownIds() throws IOException, InterruptedException {
    try {
      return CommandUsers.ownIds();
    } catch (IOException e) {
      LOG.warn("Commands cannot have a user id each, and share nobody's: {}", e.getMessage());
      return CommandUsers.only(CommandUser.named("nobody"));
    }
  }

  /** With the network off only a gang needs it, and each finds out for itself. */
  private @Nullable Firewall workingFirewall() {
    try {
      if (mayHaveNetwork()) {
        firewall.open("trial-" + UUID.randomUUID()).close();
      }
      return firewall;
    } catch (IOException e) {
      missing.add(
          new MissingPart(
              BLOCK,
              FileFaults.describe(e),
              Firewall.ADVICE + ", and check sga_blocked_addresses"));
      return null;
    }
  }

  private Sandbox bubblewrap(@Nullable CommandUsers users, @Nullable Firewall rules)
      throws IOException, InterruptedException {
    Sandbox sandbox =
        BubblewrapSandbox.open(settings, hidden, users, rules, scratch.resolveSibling("sandbox"));
    runCommand(sandbox, null);
    return sandbox;
  }

  private void runCommand(Sandbox sandbox, @Nullable Cgroup group)
      throws IOException, InterruptedException {
    String key = "trial-" + UUID.randomUUID();
    Task task = ImmutableTask.builder().commandId(key).addArgv("touch", "file").build();
    Path folder = Files.createDirectory(scratch.resolve(key));
    Job job = new Job(key, task, folder, BOUNDS, group, Map.of());
    Sandbox.Place place =
        sandbox.reserveProject(
            ImmutableAssignment.builder().attemptKey(key).task(task).build(),
            Path.of("/trial"),
            folder);
    Files.createDirectory(place.sandboxFolder());
    try (CommandProcess process = CommandProcess.start(job, place.prepare(null), () -> {})) {
      Optional<ExitRecord> exit = process.awaitExit();
      if (exit.isEmpty()) {
        throw process.failure();
      }
      if (exit.get().exitCode().orElseThrow() != 0) {
        throw new IOException(Files.readString(job.stderr()).strip());
      }
    } finally {
      place.release();
      FileTrees.delete(folder);
    }
  }
}
