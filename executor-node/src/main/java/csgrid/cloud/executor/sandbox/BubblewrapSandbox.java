package csgrid.cloud.executor.sandbox;

import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.protocol.message.Assignment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
          "--die-with-parent",
          "--new-session",
          "--cap-drop",
          "ALL");

  private static final Path TMP = Path.of("/tmp");

  private final SystemView system;

  private BubblewrapSandbox(SystemView system) {
    this.system = system;
  }

  /** Returns a sandbox in which a command has just been seen to run. */
  static BubblewrapSandbox tryOut(List<Path> hidden, Path scratch)
      throws IOException, InterruptedException {
    BubblewrapSandbox sandbox = new BubblewrapSandbox(new SystemView(hidden));
    Path trial = Files.createTempDirectory(scratch, "trial");
    try {
      Path inside = Path.of("/trial/sandbox");
      Place place =
          sandbox.new Mounts(new HostPaths(Path.of("/trial"), inside, inside, inside), trial);
      Files.createDirectory(place.sandboxFolder());
      Job job = new Job("trial", ": > file", trial, 1000);
      try (CommandProcess process = CommandProcess.start(job, place.prepare(trial), () -> {})) {
        Optional<Integer> code = process.awaitExit();
        if (code.isEmpty()) {
          throw process.failure();
        }
        if (code.get() != 0) {
          throw new IOException(Files.readString(job.stderr()).strip());
        }
      }
      return sandbox;
    } finally {
      Folders.delete(trial);
    }
  }

  @Override
  public Place reserve(Assignment assignment, HostPaths paths, Path scratch) {
    return new Mounts(paths, scratch);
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
      List<String> command = new ArrayList<>(ISOLATION);
      command.addAll(system.arguments());
      add(command, "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc");
      add(command, "--ro-bind-try", "/sys/devices/system", "/sys/devices/system");
      add(command, "--bind", Files.createDirectory(scratch.resolve("tmp")), TMP);
      if (system.shows(paths.root())) {
        // Mount points cannot be made in a read-only folder.
        add(command, "--tmpfs", paths.root());
      }
      if (paths.hasSeparateProgram()) {
        if (paths.sandbox().startsWith(paths.program())) {
          Folders.ensure(
              fetchedProgram, fetchedProgram.resolve(paths.program().relativize(paths.sandbox())));
        }
        add(command, "--ro-bind", fetchedProgram, paths.program());
      }
      add(command, "--bind", sandboxFolder(), paths.sandbox());
      add(command, "--remount-ro", "/", "--chdir", paths.sandbox(), "--");
      return new Launch(command, scratch, TMP, true);
    }
  }

  private static void add(List<String> command, Object... arguments) {
    Stream.of(arguments).map(Object::toString).forEach(command::add);
  }
}
