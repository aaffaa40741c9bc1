package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.LoopbackNetwork;
import csgrid.cloud.executor.linux.ThisThread;
import csgrid.cloud.executor.network.CommandRules;
import csgrid.cloud.executor.network.Tunnel;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.executor.process.Start;
import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.Mount;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.view.ShownPaths;
import csgrid.cloud.protocol.view.SyscallFilter;
import csgrid.cloud.protocol.view.TaskSteps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Builds each step's call of bubblewrap. Nothing in a sandbox ever has a privilege. */
final class BubblewrapLaunch implements Launch {
  // Bubblewrap's own process 1 cannot be killed from inside, inherits orphans with their CPU time,
  // and takes every other process with it. It needs nothing of the image, not even a shell.
  private static final List<String> ISOLATION =
      List.of(
          ("--unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try --new-session"
                  + " --cap-drop ALL --json-status-fd "
                  + Start.STATUS
                  + " --sync-fd "
                  + Start.LIFE)
              .split(" ", -1));
  private static final String TMP = "/tmp";
  private static final String NOTHING = "/dev/null";

  private final BubblewrapPlace place;
  private final BubblewrapSandbox machine;
  private final @Nullable MemberView member;
  private final Devices.Grant devices;
  private final CommandUsers.@Nullable Loan loan;
  private final CommandUser user;
  private final int group;
  private final String visible;
  private final String home;
  private final BoundPaths bound;
  private final AtomicBoolean ended = new AtomicBoolean();

  private @Nullable MountSources sources;
  private @Nullable Path project;
  private @Nullable ImageRoot root;
  private @Nullable LoopbackNetwork network;
  private int steps;

  /** One step's image, with the folder that gets what the step writes in it. */
  private record ImageRoot(FolderFiles image, Path changes, View view) {}

  BubblewrapLaunch(BubblewrapPlace place, @Nullable MemberView member, @Nullable CommandRules rules)
      throws IOException {
    this.place = place;
    this.machine = place.machine;
    this.member = member;
    devices = machine.devices().take(place.assignment.resources(), member != null);
    try {
      CommandUsers users = machine.users();
      loan = users == null ? null : users.borrow();
    } catch (IOException e) {
      machine.devices().giveBack(devices);
      throw e;
    }
    user = loan == null ? CommandUser.executor() : loan.user();
    group = rules == null ? user.gid() : rules.group();
    visible = FileNames.textOf(place.visibleFolder());
    home = visible.equals(TMP) ? "/var/tmp" : TMP;
    bound = new BoundPaths(place.sandboxFolder(), place.assignment.task(), user);
  }

  CommandUser user() {
    return user;
  }

  @Override
  public boolean changesUser() {
    return loan != null;
  }

  @Override
  public DiskLimit diskLimit() {
    return machine.settings().diskLimitFor(place.assignment, place);
  }

  @Override
  public Start prepare(Job job, Step step) throws IOException {
    Start start = new Start(true);
    try {
      List<String> options = new ArrayList<>(ISOLATION);
      Map<String, String> environment = new HashMap<>(devices.environment());
      environment.putAll(
          job.environment(step, user.name(), Path.of(home), place.assignment.cores()));
      options.addAll(view(step, start, environment));
      options.addAll(identity(start));
      options.addAll(List.of("--seccomp", start.pass(SyscallFilter.program())));
      environment.forEach((name, value) -> options.addAll(List.of("--setenv", name, value)));
      // Through a descriptor, since anyone may read a process's arguments.
      byte[] hidden = FileNames.toBytes(String.join("\0", options) + "\0");
      Tunnel tunnel = member == null ? null : member.tunnel();
      start.run(tunnel == null ? List.of() : tunnel.entry(), Map.of());
      start.run(List.of(machine.program(), "--args", start.pass(hidden), "--"), Map.of());
      start.run(TaskSteps.forBubblewrap(step.argv()), Map.of());
      return start;
    } catch (IOException | RuntimeException e) {
      start.close();
      throw e;
    }
  }

  @Override
  public void stepEnded() throws IOException {
    if (network != null) {
      machine.networks().giveBack(network);
      network = null;
    }
    ImageRoot used = root;
    root = null;
    if (used != null && place.assignment.task().requiredCapabilities().contains(Capability.STEPS)) {
      bound.collect(used.view(), used.image(), new FolderFiles(used.changes()));
      FileTrees.delete(used.changes());
    }
  }

  @Override
  public void ended() {
    if (ended.compareAndSet(false, true)) {
      if (network != null) {
        network.close();
      }
      machine.devices().giveBack(devices);
      if (loan != null) {
        loan.close();
      }
    }
  }

  private List<String> view(Step step, Start start, Map<String, String> environment)
      throws IOException {
    Image stated = step.image();
    Path unpacked = stated == null ? null : place.unpacked(stated.tree(), stated.reference());
    FolderFiles image = unpacked == null ? null : new FolderFiles(unpacked);
    View view = new View(image);
    redirect(step, start, image);
    showFiles(view, image);
    new NameFiles(view, start, image)
        .show(user, group, home, place.hasNetwork(), member, sources());
    List<String> kernels = showDevices(view, image, environment);
    String folder = step.workingFolder();
    if (folder != null) {
      view.folder(folder);
    }
    List<String> words = new ArrayList<>();
    if (unpacked == null || image == null) {
      words.addAll(machine.system().argumentsAround(view.targets()));
      words.addAll(List.of("--ro-bind", "" + sources().reach(machine.etc().current()), "/etc"));
    } else {
      image.checkKernelFolders();
      // Among the temporary files, so that it counts against the disk limit.
      Path changes = Files.createDirectories(place.temporaryFolder().resolve("root-" + steps++));
      words.addAll(sources().root(unpacked, changes));
      root = new ImageRoot(image, changes, view);
    }
    words.addAll(kernels);
    words.addAll(view.arguments());
    if (image == null) {
      words.addAll(List.of("--remount-ro", "/"));
    }
    words.addAll(List.of("--chdir", folder == null ? visible : folder));
    return words;
  }

  private void showFiles(View view, @Nullable FolderFiles image) throws IOException {
    if (image == null) {
      Path own = place.temporaryFolder();
      if (!place.assignment.task().steps().isEmpty()) {
        own = Files.createDirectories(own.resolve("home"));
        user.give(own);
      }
      mount(view, "--bind", own, home);
    } else {
      view.folder(home);
    }
    Optional<Path> program = place.program();
    if (program.isPresent()) {
      mount(view, "--ro-bind", place.programFolder(), FileNames.textOf(program.get()));
    }
    for (Mount mount : place.assignment.task().mounts()) {
      Path tree = place.unpacked(mount.tree(), "the folder " + mount.path());
      view.mount("--ro-bind", tree, sources().readable(tree), mount.path());
    }
    bound.show(view, image, sources());
    view.mount("--bind", place.snapshot().orElse(place.sandboxFolder()), project(), visible);
    if (member != null) {
      Path notices = MemberView.PATH.resolve(member.folder().relativize(member.notices()));
      mount(view, "--ro-bind", member.folder(), MemberView.PATH.toString());
      mount(view, "--bind", member.notices(), notices.toString());
    }
  }

  /** Returns the arguments for /dev, /proc and /sys. */
  private List<String> showDevices(
      View view, @Nullable FolderFiles image, Map<String, String> environment) throws IOException {
    // Drivers find their hardware all over /sys.
    String hardware = devices.files().isEmpty() ? ShownPaths.HARDWARE : "/sys";
    List<String> words = new ArrayList<>(dev(image == null && devices.files().isEmpty()));
    words.addAll(List.of("--proc", "/proc"));
    words.addAll(List.of("--remount-ro", "/proc", "--ro-bind-try", hardware, hardware));
    for (Path device : devices.files()) {
      if (device.startsWith("/dev")) {
        words.addAll(List.of("--dev-bind", device.toString(), device.toString()));
      } else {
        mount(view, "--dev-bind", device, device.toString());
      }
    }
    if (image != null && !devices.units().isEmpty()) {
      for (Path driver : machine.devices().drivers()) {
        String name = driver.getFileName().toString();
        String kind = name.contains(".so") ? "/lib/" : "/bin/";
        mount(view, "--ro-bind", driver.toRealPath(), ShownPaths.DRIVERS + kind + name);
      }
      ShownPaths.addDrivers(environment);
    }
    return words;
  }

  /** Further devices need room in it, and an image's programs may expect to write there. */
  private List<String> dev(boolean mayShare) throws IOException {
    Path shared = machine.dev();
    if (shared == null || !mayShare) {
      return List.of("--dev", "/dev");
    }
    Path staged = sources().reach(shared);
    ThisThread.mountTerminals(staged.resolve("pts"));
    return List.of("--dev-bind", staged.toString(), "/dev", "--tmpfs", "/dev/shm");
  }

  private void redirect(Step step, Start start, @Nullable FolderFiles image) throws IOException {
    String stdin = step.stdin();
    if (stdin != null && !stdin.equals(NOTHING)) {
      start.redirect(0, bound.input(stdin, image));
    }
    for (int stream = 1; stream <= 2; stream++) {
      String path = stream == 1 ? step.stdout() : step.stderr();
      if (path != null && !path.matches("/dev/std(out|err)")) {
        start.redirect(stream, path.equals(NOTHING) ? Path.of(NOTHING) : bound.output(path));
      }
    }
  }

  private List<String> identity(Start start) throws IOException {
    List<String> words = new ArrayList<>();
    CommandUsers users = machine.users();
    if (users != null) {
      words.addAll(List.of("--userns", start.pass(users.namespace())));
      words.addAll(List.of("--uid", Integer.toUnsignedString(user.uid())));
      words.addAll(List.of("--gid", Integer.toUnsignedString(group)));
    }
    if (member != null) {
      words.addAll(List.of("--hostname", member.node()));
    } else if (!place.hasNetwork() && users != null) {
      network = machine.networks().enter();
    } else if (!place.hasNetwork()) {
      words.add("--unshare-net");
    }
    return words;
  }

  private void mount(View view, String option, Path source, String target) throws IOException {
    view.mount(option, source, sources().reach(source), target);
  }

  private Path project() throws IOException {
    if (project == null) {
      Optional<Path> snapshot = place.snapshot();
      project =
          snapshot.isPresent()
              ? sources().overlay(snapshot.get(), place.sandboxFolder())
              : sources().reach(place.sandboxFolder());
    }
    return project;
  }

  private MountSources sources() throws IOException {
    if (sources == null) {
      sources = loan == null ? new DirectSources(machine.overlays()) : stage(loan);
    }
    return sources;
  }

  /** The sandbox inherits all this from the thread that starts it. */
  private MountSources stage(CommandUsers.Loan borrowed) throws IOException {
    Set<Integer> groups = new HashSet<>(Set.of(user.gid()));
    for (Path device : devices.files()) {
      groups.add((Integer) Files.getAttribute(device, "unix:gid"));
    }
    groups.remove(0);
    ThisThread.setGroups(groups);
    if (member == null ? place.hasNetwork() : member.tunnel() == null) {
      ThisThread.leaveAbstractSockets();
    }
    return new StagedSources(place.scratch(), borrowed, machine.overlays());
  }
}
