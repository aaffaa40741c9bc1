package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.executor.network.MemberAddresses;
import csgrid.cloud.executor.network.Tunnel;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a member's sandbox shows at {@link MemberView#PATH}. Only the notices can be written. */
final class GangFolder {
  static final String AGENT = MemberView.PATH.resolve("agent").toString();

  private static final String HELPERS = MemberView.PATH.resolve("bin").toString();

  private static final Path MACHINE_HOSTS = Path.of("/etc/hosts");

  private final Path root;
  private final String node;
  private final int rank;
  private final Set<String> resolvable = new HashSet<>();
  private final MemberAddresses addresses = new MemberAddresses();
  private InetAddress machine = InetAddress.getLoopbackAddress();
  private volatile @Nullable Tunnel tunnel;
  private @Nullable Roster shown;

  GangFolder(Path root, String node, int rank) {
    this.root = root;
    this.node = node;
    this.rank = rank;
  }

  MemberView view() {
    Path hosts = root.resolve("hosts");
    return new MemberView(node, root, root.resolve("notices"), hosts, tunnel, addresses);
  }

  /** A task with a {@code PATH} of its own must still find {@code launch}, and what it uses. */
  static ImmutableTask withHelpers(Task task) {
    Map<String, String> environment = new HashMap<>(task.environment());
    Image image = task.image();
    if (image != null) {
      environment.computeIfAbsent("PATH", image.environment()::get);
    }
    environment.computeIfPresent(
        "PATH", (name, own) -> HELPERS + ":" + own + ":" + Programs.SYSTEM_PATH);
    return ImmutableTask.copyOf(task).withEnvironment(environment);
  }

  Path wires() {
    return root.resolve("wires");
  }

  synchronized InetAddress machine() {
    return machine;
  }

  /** Makes the folder, and a tunnel if the place offers one. The first roster may refuse that. */
  synchronized void create(InetAddress address, Sandbox.Place place) throws IOException {
    machine = address;
    tunnel = place.openTunnel(address);
    for (Path folder : List.of(root, root.resolve("bin"), wires(), view().notices())) {
      createFolder(folder);
    }
    install("launch", root.resolve("bin"));
    install("agent", root);
    install("serve", root);
    replace(root.resolve("node"), node + "\n");
    Files.createSymbolicLink(root.resolve("sandbox"), place.visibleFolder());
    replace(view().hosts(), "");
    if (tunnel == null) {
      nameSelf(address);
      addresses.set(Set.of(address));
    }
  }

  synchronized boolean knowsItsNetwork() {
    return tunnel == null || shown != null;
  }

  /** What the folder adds to the command's environment. */
  synchronized Map<String, String> environment() throws IOException {
    String launch = MemberView.PATH.resolve("bin/launch").toString();
    Optional<String> subnet = tunnel == null ? OpenMpi.subnet(machine) : Optional.of(Tunnel.SUBNET);
    Map<String, String> environment = new HashMap<>(OpenMpi.defaults(launch, subnet));
    environment.put("PATH", HELPERS + ":" + Programs.PATH);
    environment.put("SGA_NODE", node);
    environment.put("SGA_RANK", Integer.toString(rank));
    environment.put("SGA_LAUNCH", launch);
    environment.put("SGA_HOSTFILE", MemberView.PATH.resolve("hostfile").toString());
    environment.put("SGA_ADDRESSES", MemberView.PATH.resolve("addresses").toString());
    if (rank == 0) {
      environment.put("SGA_NOTICES", MemberView.PATH.resolve("notices").toString());
    }
    return environment;
  }

  /** Shows a roster and lets the command reach its nodes, unless a later one is shown already. */
  synchronized void show(Roster roster) throws IOException {
    if (shown != null && (roster.serial() < shown.serial() || roster.equals(shown))) {
      return;
    }
    Tunnel.End own = roster.endOf(node);
    if (resolvable.isEmpty()) {
      nameSelf(own.address());
    }
    StringBuilder names = new StringBuilder();
    StringBuilder lines = new StringBuilder();
    for (Roster.Node member : roster.nodes()) {
      names.append(member.name()).append('\n');
      lines.append(member.line()).append('\n');
      name(member.name(), member.end().address());
    }
    List<Tunnel.End> ends = roster.nodes().stream().map(Roster.Node::end).toList();
    if (roster.tunnelled()) {
      requireNonNull(tunnel).connect(own, ends);
    } else {
      tunnel = null;
      addresses.set(ends.stream().map(Tunnel.End::machine).collect(Collectors.toSet()));
    }
    replace(root.resolve("addresses"), lines.toString());
    replace(root.resolve("hostfile"), names.toString());
    shown = roster;
  }

  /** Before the machine's own lines, which may give its name a loopback address. */
  private void nameSelf(InetAddress address) throws IOException {
    name(node, address);
    String known =
        Files.exists(MACHINE_HOSTS)
            ? new String(Files.readAllBytes(MACHINE_HOSTS), UTF_8)
            : "127.0.0.1 localhost";
    Files.writeString(view().hosts(), known + "\n", APPEND);
  }

  /** A mounted file cannot be replaced, and appending shows no reader half of it. */
  private void name(String name, InetAddress address) throws IOException {
    String entry = Contact.text(address) + " " + name + "\n";
    if (resolvable.add(entry)) {
      Files.writeString(view().hosts(), entry, APPEND);
    }
  }

  /** Renaming follows no link at the target, and no reader sees the file half written. */
  synchronized void replace(Path target, String text) throws IOException {
    Path draft = Files.writeString(root.resolve(".draft"), text);
    Files.move(permit(draft, "rw-r--r--"), target, ATOMIC_MOVE);
  }

  /** The command's user may enter it, whatever the executor's umask. */
  static Path createFolder(Path folder) throws IOException {
    return permit(Files.createDirectory(folder), "rwxr-xr-x");
  }

  static Path permit(Path path, String mode) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
  }

  private static void install(String script, Path folder) throws IOException {
    try (InputStream text = requireNonNull(GangFolder.class.getResourceAsStream(script), script)) {
      permit(Files.write(folder.resolve(script), text.readAllBytes()), "rwxr-xr-x");
    }
  }
}
