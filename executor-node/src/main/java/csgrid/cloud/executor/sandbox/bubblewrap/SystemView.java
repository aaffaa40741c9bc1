package csgrid.cloud.executor.sandbox.bubblewrap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.view.ShownPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The bubblewrap arguments that show a command the machine's programs, read-only. */
final class SystemView {
  /** Bubblewrap takes at most 9,000 arguments. */
  private static final int MOST_MOUNTS = 2000;

  private final List<Path> linked = new ArrayList<>();
  private final List<Path> shown = new ArrayList<>();
  private final List<Path> masked = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();

  SystemView(List<Path> hidden) throws IOException {
    for (String name : ShownPaths.SYSTEM) {
      Path folder = Path.of(name);
      if (Files.isSymbolicLink(folder) && folder.toFile().getCanonicalPath().startsWith("/usr/")) {
        linked.add(folder);
        arguments.addAll(link(folder));
      } else if (Files.exists(folder)) {
        shown.add(folder);
        arguments.addAll(List.of("--ro-bind-try", name, name));
        masked.addAll(hiddenIn(folder, hidden));
      }
    }
  }

  /** The outermost of the hidden files that lie in a folder, by their paths through it. */
  static List<Path> hiddenIn(Path folder, List<Path> hidden) throws IOException {
    Path real = folder.toRealPath();
    Set<Path> inside = new TreeSet<>();
    for (Path secret : hidden) {
      if (Files.exists(secret) && secret.toRealPath().startsWith(real)) {
        inside.add(folder.resolve(real.relativize(secret.toRealPath())));
      }
    }
    return inside.stream()
        .filter(
            one -> inside.stream().noneMatch(outer -> !outer.equals(one) && one.startsWith(outer)))
        .toList();
  }

  /**
   * The system, with room for something at each target. A mount point cannot be made in a read-only
   * folder, nor safely behind a link, so the last sound folder on the way there is built anew.
   */
  List<String> argumentsAround(Set<String> targets) throws IOException {
    Map<Path, Set<Path>> blocked = new TreeMap<>();
    for (String name : targets) {
      Path target = FileNames.toPath(name);
      Path folder = lastSoundFolder(target);
      if (!folder.equals(target)) {
        blocked.computeIfAbsent(folder, any -> new TreeSet<>()).add(target);
      }
    }
    List<String> all = new ArrayList<>(arguments);
    List<Path> secrets = new ArrayList<>(masked);
    for (Map.Entry<Path, Set<Path>> rebuilt : blocked.entrySet()) {
      Path folder = rebuilt.getKey();
      List<Path> replaced = rebuilt.getValue().stream().map(to -> stepTowards(to, folder)).toList();
      all.addAll(rebuild(folder, replaced));
      secrets.removeIf(secret -> replaced.stream().anyMatch(secret::startsWith));
      rebuilt.getValue().forEach(target -> all.addAll(List.of("--dir", FileNames.textOf(target))));
      all.addAll(List.of("--remount-ro", folder.toString()));
    }
    all.addAll(masks(secrets));
    return all;
  }

  /** The target itself if nothing of the system's is in its way. */
  private Path lastSoundFolder(Path target) throws IOException {
    Path folder = Path.of("/").resolve(target.getName(0));
    if (linked.contains(folder)) {
      throw ShownPaths.refusal(
          "a folder", target.toString(), folder + " is a link into the system on this machine");
    }
    if (!shown.contains(folder)) {
      return target;
    }
    while (!folder.equals(target) && mayEnter(stepTowards(target, folder))) {
      folder = stepTowards(target, folder);
    }
    return folder;
  }

  private static List<String> rebuild(Path folder, List<Path> replaced) throws IOException {
    List<Path> kept = isPublic(folder) ? FileTrees.list(folder) : List.of();
    if (kept.size() > MOST_MOUNTS) {
      throw ShownPaths.refusal(
          "a folder",
          replaced.get(0).toString(),
          folder + " has over " + MOST_MOUNTS + " entries here");
    }
    List<String> all = new ArrayList<>(List.of("--tmpfs", folder.toString()));
    for (Path entry : kept) {
      if (!replaced.contains(entry)) {
        all.addAll(
            Files.isSymbolicLink(entry)
                ? link(entry)
                : List.of("--ro-bind-try", entry.toString(), entry.toString()));
      }
    }
    return all;
  }

  private static Path stepTowards(Path target, Path folder) {
    return folder.resolve(target.getName(folder.getNameCount()));
  }

  private boolean mayEnter(Path folder) throws IOException {
    return Files.isDirectory(folder, NOFOLLOW_LINKS)
        && isPublic(folder)
        && !masked.contains(folder);
  }

  private static boolean isPublic(Path folder) throws IOException {
    return Files.getPosixFilePermissions(folder).containsAll(Set.of(OTHERS_READ, OTHERS_EXECUTE));
  }

  private static List<String> link(Path link) throws IOException {
    return List.of("--symlink", Files.readSymbolicLink(link).toString(), link.toString());
  }

  private static List<String> masks(List<Path> secrets) throws IOException {
    List<String> all = new ArrayList<>();
    for (Path secret : secrets) {
      // One that has since been deleted has no mount point, and would fail every command.
      Path mask = Files.exists(secret) ? outermostClosed(secret) : null;
      if (mask != null && Files.isDirectory(mask)) {
        all.addAll(List.of("--tmpfs", mask.toString()));
      } else if (mask != null) {
        all.addAll(List.of("--ro-bind", "/dev/null", mask.toString()));
      }
    }
    return all;
  }

  /** Bubblewrap runs as the command's user, and so cannot mount behind a closed folder. */
  private static Path outermostClosed(Path secret) throws IOException {
    Path mask = secret;
    for (Path above = secret.getParent(); above != null; above = above.getParent()) {
      if (!Files.getPosixFilePermissions(above).contains(OTHERS_EXECUTE)) {
        mask = above;
      }
    }
    return mask;
  }
}
