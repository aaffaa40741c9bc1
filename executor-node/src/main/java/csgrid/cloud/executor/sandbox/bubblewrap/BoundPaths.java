package csgrid.cloud.executor.sandbox.bubblewrap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.UntrustedFolders;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.view.TaskSteps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that a task's steps share. Each lies in the project, and shows at "/" followed by its
 * path there. A folder that the image has too is merged with it, and not hidden.
 */
final class BoundPaths {
  private final Path folder;
  private final FolderFiles shared;
  private final List<String> outermost;
  private final CommandUser user;

  BoundPaths(Path folder, Task task, CommandUser user) {
    this.folder = folder;
    this.shared = new FolderFiles(folder);
    this.user = user;
    this.outermost = TaskSteps.outermostBoundPaths(task);
  }

  void show(View view, @Nullable FolderFiles image, MountSources sources) throws IOException {
    for (String path : outermost) {
      if (!shared.isDirect(parentOf(path))) {
        throw new IllegalArgumentException("a link lies on the way to the shared path " + path);
      }
      show(path, view, image, sources);
    }
  }

  /** Takes what a step has made at these paths in its own root, where nothing was mounted. */
  void collect(View view, FolderFiles image, FolderFiles changes) throws IOException {
    for (String path : outermost) {
      String real = image.resolve(path);
      if (changes.isDirect(parentOf(real))) {
        collect(path, real, view, image, changes);
      }
    }
  }

  /** The file for a step's standard input, which may also be one of the image's. */
  Path input(String path, @Nullable FolderFiles image) throws IOException {
    Path file = shared.at(shared.resolve(path));
    if (!Files.exists(file, NOFOLLOW_LINKS) && image != null) {
      file = image.at(image.resolve(path));
    }
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      throw new IllegalArgumentException("its standard input, " + path + ", is not a file");
    }
    return file;
  }

  /** An empty file for one of a step's outputs. */
  Path output(String path) throws IOException {
    String real = shared.resolve(path);
    Path file = shared.at(real);
    if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
      throw new IllegalArgumentException("its output cannot go to " + path + ", which is a folder");
    }
    makeFolder(parentOf(real));
    Files.deleteIfExists(file);
    user.give(Files.createFile(file));
    return file.toRealPath();
  }

  private void show(String path, View view, @Nullable FolderFiles image, MountSources sources)
      throws IOException {
    Path source = shared.at(path);
    if (Files.isSymbolicLink(source)) {
      view.link(source, path);
    } else if (!Files.exists(source)) {
      view.folder(parentOf(path));
    } else if (Files.isDirectory(source)
        && image != null
        && image.isFilledFolder(image.resolve(path))) {
      FileTrees.openToOwner(source);
      for (Path child : FileTrees.list(source)) {
        show(path + "/" + FileNames.textOf(child.getFileName()), view, image, sources);
      }
    } else {
      view.mount("--bind", source, sources.reach(source), path);
    }
  }

  private void collect(String path, String real, View view, FolderFiles image, FolderFiles changes)
      throws IOException {
    Path made = changes.at(real);
    Path given = image.at(real);
    if (view.covers(real) || !Files.exists(made, NOFOLLOW_LINKS)) {
      return;
    }
    if (Files.isDirectory(made, NOFOLLOW_LINKS) && Files.isDirectory(given, NOFOLLOW_LINKS)) {
      FileTrees.openToOwner(made);
      for (Path child : FileTrees.list(made)) {
        String name = "/" + FileNames.textOf(child.getFileName());
        collect(path + name, real + name, view, image, changes);
      }
    } else if (isNew(made, given) && !Files.exists(shared.at(path), NOFOLLOW_LINKS)) {
      makeFolder(parentOf(path));
      Files.move(made, shared.at(path));
    }
  }

  private static boolean isNew(Path made, Path given) throws IOException {
    if (!Files.exists(given, NOFOLLOW_LINKS)) {
      return true;
    }
    return Files.isRegularFile(made, NOFOLLOW_LINKS)
        && (!Files.isRegularFile(given, NOFOLLOW_LINKS) || Files.mismatch(made, given) >= 0);
  }

  private void makeFolder(String path) throws IOException {
    UntrustedFolders.ensure(folder, shared.at(path));
    for (String step = path; !step.equals("/"); step = parentOf(step)) {
      user.give(shared.at(step));
    }
  }

  private static String parentOf(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }
}
