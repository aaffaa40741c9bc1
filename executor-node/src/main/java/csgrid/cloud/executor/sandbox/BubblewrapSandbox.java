package csgrid.cloud.executor.sandbox;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.executor.process.CommandUser;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.protocol.message.Assignment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a command's files in the work folder and mounts them in namespaces of its own. */
final class BubblewrapSandbox implements Sandbox {
  // As process 1 the supervising shell cannot be killed from inside, inherits orphans with their
  // CPU time, and takes every other process with it before bubblewrap returns.
  private static final List<String> ISOLATION =
      List.of(
          "bwrap",
          "--unshare-pid",
          "--as-pid-1",
          "--unshare-ipc",
          "--unshare-uts",
          "--unshare-cgroup-try",
          "--die-with-parent",
          "--new-session",
          "--cap-drop",
          "ALL");

  /** What the supervisor keeps, to enter the command's folder and start it as its user. */
  private static final List<String> TO_CHANGE_USER =
      List.of("CAP_SETUID", "CAP_SETGID", "CAP_DAC_READ_SEARCH");

  private static final Path HARDWARE = Path.of("/sys/devices/system");
  private static final Path TMP = Path.of("/tmp");

  private final SystemView alone;
  private final SystemView networked;
  private final @Nullable CommandUser user;
  private final @Nullable Firewall firewall;
  private final boolean network;
  private final String loopbackNames;

  BubblewrapSandbox(
      List<Path> hidden, @Nullable CommandUser user, @Nullable Firewall firewall, boolean network)
      throws IOException {
    this.alone = new SystemView(hidden, network);
    this.networked = network ? alone : new SystemView(hidden, true);
    this.user = user;
    this.firewall = firewall;
    this.network = network;
    // Java and MPI look the machine's name up even when they stay on it.
    String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    this.loopbackNames = "127.0.0.1 localhost " + machine + "\n::1 localhost\n";
  }

  @Override
  public Place reserve(Assignment assignment, HostPaths paths, Path scratch) {
    return place(paths, scratch);
  }

  Place place(HostPaths paths, Path scratch) {
    return new Mounts(paths, scratch);
  }

  private Path handOver(Path folder) throws IOException {
    if (user != null) {
      try (Stream<Path> tree = Files.walk(folder)) {
        for (Path file : tree.toList()) {
          user.give(file, NOFOLLOW_LINKS);
        }
      }
    }
    return folder;
  }

  private final class Mounts implements Place {
    private final HostPaths paths;
    private final Path scratch;

    Mounts(HostPaths paths, Path scratch) {
      this.paths = paths;
      this.scratch = scratch;
    }

    @Override
    public Path sandboxFolder() {
      return scratch.resolve("sandbox");
    }

    @Override
    public Launch prepare(Path fetchedProgram) throws IOException {
      return launch(fetchedProgram, null);
    }

    @Override
    public Launch prepare(Path fetchedProgram, MemberView member) throws IOException {
      return launch(fetchedProgram, member);
    }

    private Launch launch(Path fetchedProgram, @Nullable MemberView member) throws IOException {
      SystemView system = member == null ? alone : networked;
      List<String> command = new ArrayList<>(ISOLATION);
      if (user != null) {
        TO_CHANGE_USER.forEach(capability -> add(command, "--cap-add", capability));
      }
      command.addAll(system.arguments());
      if (!network && member == null) {
        Path hosts = Files.writeString(scratch.resolve("hosts"), loopbackNames);
        add(command, "--unshare-net", "--ro-bind", handOver(hosts), "/etc/hosts");
      } else if (firewall != null) {
        // Reloading the machine's own firewall removes every rule.
        firewall.raise();
      }
      add(command, "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc");
      add(command, "--chmod", "1777", "/dev/shm");
      command.addAll(SystemView.mount("--ro-bind-try", HARDWARE, HARDWARE));
      add(command, "--bind", handOver(Files.createDirectory(scratch.resolve("tmp"))), TMP);
      if (system.shows(paths.root())) {
        // Mount points cannot be made in a read-only folder.
        add(command, "--tmpfs", paths.root());
      }
      if (paths.hasSeparateProgram()) {
        if (paths.sandbox().startsWith(paths.program())) {
          Folders.ensure(
              fetchedProgram, fetchedProgram.resolve(paths.program().relativize(paths.sandbox())));
        }
        command.addAll(SystemView.mount("--ro-bind", handOver(fetchedProgram), paths.program()));
      }
      command.addAll(SystemView.mount("--bind", handOver(sandboxFolder()), paths.sandbox()));
      if (member != null) {
        Path notices = MemberView.PATH.resolve(member.folder().relativize(member.notices()));
        command.addAll(SystemView.mount("--ro-bind", member.folder(), MemberView.PATH));
        add(command, "--bind", handOver(member.notices()), notices);
        add(command, "--ro-bind", member.hosts(), "/etc/hosts", "--hostname", member.node());
      }
      add(command, "--remount-ro", "/", "--chdir", paths.sandbox(), "--");
      return new Launch(command, scratch, TMP, true, user);
    }
  }

  private static void add(List<String> command, Object... arguments) {
    Stream.of(arguments).map(Object::toString).forEach(command::add);
  }
}
