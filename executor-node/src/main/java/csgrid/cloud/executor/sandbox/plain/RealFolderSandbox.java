package csgrid.cloud.executor.sandbox.plain;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.executor.sandbox.CsgridPaths;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Capability;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Puts a command's files at the host's paths themselves, which other executors may share. */
public final class RealFolderSandbox implements Sandbox {
  private final SandboxSettings settings;

  public RealFolderSandbox(SandboxSettings settings) {
    this.settings = settings;
  }

  @Override
  public Set<String> capabilities() {
    return Set.of();
  }

  @Override
  public Place reserve(Assignment assignment, CsgridPaths paths, Path scratch)
      throws IOException, InterruptedException {
    check(assignment);
    return new RealFolders(
        this, assignment, paths, scratch, FolderClaim.acquire(assignment, paths));
  }

  /** The project's own path is never touched: on this machine it may be the user's real folder. */
  @Override
  public Place reserveProject(Assignment assignment, Path project, Path scratch) {
    check(assignment);
    return new PrivateCopy(this, assignment, scratch);
  }

  private void check(Assignment assignment) {
    settings.checkNetwork(assignment.task());
    Set<String> needs = new TreeSet<>(assignment.task().requiredCapabilities());
    needs.retainAll(Set.of(Capability.IMAGES, Capability.MOUNTS, Capability.STEPS));
    needs.addAll(assignment.resources().keySet());
    if (assignment.membership() != null || !needs.isEmpty()) {
      throw new IllegalArgumentException(
          "a command "
              + (needs.isEmpty() ? "on several nodes" : "with " + String.join(" and ", needs))
              + " needs bubblewrap, which this machine does not use. Install it (apt-get install"
              + " bubblewrap), allow namespaces, and leave sga_sandbox at full or auto");
    }
  }

  private Launch launchIn(Place place, Assignment assignment) throws IOException {
    Files.createDirectory(place.temporaryFolder());
    return new PlainLaunch(place, assignment.cores(), settings.diskLimitFor(assignment, place));
  }

  private record PrivateCopy(RealFolderSandbox machine, Assignment assignment, Path scratch)
      implements Place {
    @Override
    public Launch prepare(@Nullable MemberView member) throws IOException {
      return machine.launchIn(this, assignment);
    }
  }

  private record RealFolders(
      RealFolderSandbox machine,
      Assignment assignment,
      CsgridPaths paths,
      Path scratch,
      FolderClaim claim)
      implements Place {
    @Override
    public Path sandboxFolder() {
      return paths.sandbox();
    }

    @Override
    public Launch prepare(@Nullable MemberView member) throws IOException {
      checkStillOurs();
      if (paths.hasSeparateProgram()) {
        install(programFolder(), paths.program());
      }
      return machine.launchIn(this, assignment);
    }

    @Override
    public void checkStillOurs() throws IOException {
      if (!claim.isHeld()) {
        throw new IOException("another attempt at the command took over " + paths.sandbox());
      }
    }

    @Override
    public void release() throws IOException {
      claim.deleteAndRelease(paths.sandbox());
    }

    // Other commands may be running this program, so each file is replaced whole or not at all.
    private void install(Path source, Path target) throws IOException {
      if (target.equals(paths.sandbox())) {
        return;
      }
      if (Files.isDirectory(source, NOFOLLOW_LINKS)) {
        if (Files.isSymbolicLink(target) || Files.isRegularFile(target)) {
          Files.deleteIfExists(target);
        }
        Files.createDirectories(target);
        for (Path child : FileTrees.list(source)) {
          install(child, target.resolve(child.getFileName()));
        }
      } else if (!isSameFile(source, target)) {
        replace(source, target);
      }
    }

    private static void replace(Path source, Path target) throws IOException {
      if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
        FileTrees.delete(target);
      }
      Path draft = target.resolveSibling(".sga-" + UUID.randomUUID());
      try {
        Files.copy(source, draft, NOFOLLOW_LINKS, COPY_ATTRIBUTES);
        Files.move(draft, target, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    }

    private static boolean isSameFile(Path source, Path target) throws IOException {
      return Files.isRegularFile(source, NOFOLLOW_LINKS)
          && Files.isRegularFile(target, NOFOLLOW_LINKS)
          && Files.getPosixFilePermissions(source).equals(Files.getPosixFilePermissions(target))
          && Files.mismatch(source, target) < 0;
    }
  }
}
