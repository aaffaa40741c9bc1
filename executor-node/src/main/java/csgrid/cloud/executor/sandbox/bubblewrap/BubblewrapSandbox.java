package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.network.Firewall;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.executor.sandbox.CsgridPaths;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.view.ShownPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a command's files in the work folder and mounts them in namespaces of its own. It holds
 * what a machine's commands share.
 *
 * @param program bubblewrap's path
 * @param dev a {@link DevFolder}, which only root can make
 * @param users absent where commands have the executor's user
 */
public record BubblewrapSandbox(
    SandboxSettings settings,
    String program,
    SystemView system,
    EtcCopy etc,
    @Nullable Path dev,
    @Nullable CommandUsers users,
    @Nullable Firewall firewall,
    SpareNetworks networks,
    Devices devices,
    BooleanSupplier overlays)
    implements Sandbox {
  /** {@code home} is a folder of its own, on the disk that holds the commands' files. */
  public static BubblewrapSandbox open(
      SandboxSettings settings,
      List<Path> hidden,
      @Nullable CommandUsers users,
      @Nullable Firewall firewall,
      Path home)
      throws IOException {
    // Bubblewrap does not wait for the first process of its sandbox.
    Processes.adoptOrphans();
    return new BubblewrapSandbox(
        settings,
        Programs.find("bwrap"),
        new SystemView(hidden),
        new EtcCopy(home.resolve("etc"), hidden),
        users == null ? null : DevFolder.make(home.resolve("dev")),
        users,
        firewall,
        new SpareNetworks(),
        new Devices(settings.devices(), settings.drivers()),
        new OverlayTrial(home.resolve("trial"), users));
  }

  @Override
  public Place reserve(Assignment assignment, CsgridPaths paths, Path scratch) {
    return place(assignment, paths.sandbox(), paths, scratch);
  }

  @Override
  public Place reserveProject(Assignment assignment, Path project, Path scratch) {
    ShownPaths.check("a project", FileNames.textOf(project));
    return place(assignment, project, null, scratch);
  }

  @Override
  public Set<String> capabilities() {
    return Set.of(Capability.IMAGES, Capability.MOUNTS, Capability.STEPS, Capability.RESOURCES);
  }

  private Place place(
      Assignment assignment, Path visible, @Nullable CsgridPaths paths, Path scratch) {
    settings.checkNetwork(assignment.task());
    assignment.task().mounts().forEach(mount -> ShownPaths.check("a mount", mount.path()));
    return new BubblewrapPlace(this, assignment, visible, paths, scratch);
  }
}
