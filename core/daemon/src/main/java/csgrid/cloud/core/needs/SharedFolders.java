package csgrid.cloud.core.needs;

import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What the users of CSGrid may name. They may be able to write in these folders. */
final class SharedFolders implements Sources {
  private static final String KEY = SoftwareSettings.SHARED_FOLDERS.key();

  private final List<Path> roots = new ArrayList<>();
  private final List<Path> nested = new ArrayList<>();

  /** A listed folder that lies in another is not trusted, since a user could make it a link. */
  SharedFolders(List<String> listed) {
    List<Path> all = listed.stream().map(Paths::get).collect(Collectors.toList());
    for (Path folder : all) {
      if (all.stream().noneMatch(other -> !other.equals(folder) && folder.startsWith(other))) {
        roots.add(folder);
      } else {
        nested.add(folder);
      }
    }
  }

  /** A path that is not shared gets the same answer whether or not it exists. */
  @Override
  public RealPath resolve(String path) throws IOException {
    Path named = Paths.get(path);
    for (Path root : roots) {
      if (named.isAbsolute() && Files.exists(named) && Files.exists(root)) {
        RealPath found = RealPath.beneath(root, named).orElse(null);
        if (found != null) {
          return found;
        }
      }
    }
    throw refusal(
        named,
        path + " is not to be found in a folder that the administrator has shared with " + KEY);
  }

  @Override
  public boolean usersMayWrite() {
    return true;
  }

  /** A machine follows the path's links when the command starts, long after any check. */
  @Override
  public Path open(String path) throws IOException {
    RealPath real = resolve(path);
    if (!roots.contains(Paths.get(path))) {
      throw refusal(
          Paths.get(path),
          "This SGA uses mounts in place, so name a whole folder of " + KEY + ", and not " + path);
    }
    return real.path();
  }

  private IOException refusal(Path named, String reason) {
    return new IOException(
        nested.stream().noneMatch(named::startsWith)
            ? reason
            : reason
                + ". A listed folder counts for nothing while a folder above it is listed too. The"
                + " administrator can list what it links to, or drop the one above");
  }
}
