package csgrid.cloud.store.content;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Decides which links in a local path of CSGrid's may be followed. The end of it that repeats the
 * remote path inside its sandbox lies in a user's project, where a command or a person may have
 * left a link. The rest is the administrator's.
 */
public final class SandboxMirror {
  private final Path trusted;
  private final Deque<Path> names = new ArrayDeque<>();

  private SandboxMirror(Path local, TreePath remote) {
    Path at = local.toAbsolutePath();
    for (TreePath twin = remote; mirrors(at, twin); twin = twin.parent()) {
      names.push(requireNonNull(at.getFileName()));
      at = requireNonNull(at.getParent());
    }
    trusted = at;
  }

  /** What a copy up reads. A link may lead out of the project only if no other account made it. */
  public static RealPath source(Path local, TreePath remote) throws IOException {
    SandboxMirror mirror = new SandboxMirror(local, remote);
    try {
      if (mirror.names.isEmpty()) {
        return RealPath.ofName(mirror.trusted);
      }
      Path last = mirror.names.removeLast();
      RealPath project = RealPath.of(mirror.trusted);
      RealPath at = project;
      for (Path name : mirror.names) {
        at = at.child(name);
        if (Files.isSymbolicLink(at.path())) {
          at = follow(at, project);
        }
      }
      return at.child(last);
    } catch (FileSystemException e) {
      throw LocalFiles.naming("read", local, e);
    }
  }

  /** Where a copy down writes, with its parents made. No link in the project is followed. */
  public static RealPath target(Path local, Item top) throws IOException {
    SandboxMirror mirror = new SandboxMirror(local, top.path());
    Path trusted = mirror.trusted;
    if (mirror.names.isEmpty() && !(top.isFolder() && Files.isDirectory(trusted))) {
      mirror.names.push(requireNonNull(trusted.getFileName()));
      trusted = requireNonNull(trusted.getParent());
    }
    RealPath at =
        RealPath.of(Files.isDirectory(trusted) ? trusted : Files.createDirectories(trusted));
    while (!mirror.names.isEmpty()) {
      at = at.child(mirror.names.pop());
      if (!mirror.names.isEmpty()) {
        Download.makeFolder(at);
      }
    }
    return at;
  }

  private static RealPath follow(RealPath link, RealPath project) throws IOException {
    RealPath target = RealPath.of(link.path());
    if (target.path().startsWith(project.path())) {
      return target;
    }
    RealPath folder = link;
    do {
      folder = folder.parent();
      try (Handle open = folder.openFolder()) {
        if (open.othersMayWrite()) {
          throw new StoreException(
              "The link '"
                  + link
                  + "' leads out of the project, and other accounts may write in '"
                  + folder
                  + "'. Replace the link with a copy, or take that right from them");
        }
      }
    } while (folder.path().startsWith(project.path()) && !folder.equals(project));
    return target;
  }

  private static boolean mirrors(Path local, TreePath remote) {
    Path name = local.getFileName();
    return remote.depth() > Layout.SHARD_DEPTH
        && name != null
        && remote.name().equals(name.toString());
  }
}
