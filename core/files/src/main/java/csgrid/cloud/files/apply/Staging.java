package csgrid.cloud.files.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.DiskWaits;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileMetadata;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds the command's files until all are whole. Each waits in a hidden folder as near to its place
 * as can be, so that it inherits the group that it would there, and arrives by a rename.
 */
public final class Staging {
  private static final Pattern NAME = Pattern.compile("\\.sga-[0-9a-f]{32}\\.part");

  private static final int FOLDERS_AT_ONCE = 256;

  private final ProjectView project;

  /** The hidden folders, by the folders that hold them. The results of a batch share them. */
  private final Map<TreePath, RealPath> folders = new HashMap<>();

  /** The same, and where the user has moved any while it was filled. */
  private final Set<RealPath> places = new HashSet<>();

  private final Map<TreePath, RealPath> staged = new HashMap<>();
  private final List<DiskWaits.Wait> finishing = new ArrayList<>();

  Staging(ProjectView project) {
    this.project = project;
  }

  /** The name of a file or folder that is on its way, and that no snapshot takes. */
  public static String nameFor(Hash key) {
    return ".sga-" + key.toString().substring(0, 32) + ".part";
  }

  public static boolean isStaged(Path path) {
    return path.toString().endsWith(".part")
        && NAME.matcher(String.valueOf(path.getFileName())).matches();
  }

  /**
   * Removes what a crash left of some changes, which always get the same name.
   *
   * @return that name, for the hidden folders that these changes are the first to need
   */
  Path clearLeftovers(Collection<TreePath> changed) throws IOException {
    MessageDigest digest = Hash.newDigest();
    Set<TreePath> parents = new HashSet<>(Collections.singleton(TreePath.ROOT));
    for (TreePath path : changed) {
      digest.update(FileNames.toBytes(path + "\0"));
      parents.addAll(path.ancestors());
    }
    Path name = FileNames.toPath(nameFor(Hash.of(digest)));
    for (TreePath parent : parents) {
      if (holds(parent, name)) {
        project.real(parent).child(name).delete();
      }
    }
    return name;
  }

  /** Fetches what the steps write, and returns the paths that cannot be had, with the reasons. */
  Map<TreePath, String> fetch(Path name, Collection<Step> steps, Changes.Contents contents)
      throws IOException {
    Map<TreePath, String> failures = new HashMap<>();
    Map<RealPath, List<Step>> files = new LinkedHashMap<>();
    for (Step step : steps) {
      if (step.action == Step.Action.WRITE) {
        try {
          reserve(step, name, files);
        } catch (FileSystemException e) {
          failures.put(
              step.path,
              e instanceof AccessDeniedException
                  ? "its folder may not be written to"
                  : FileFaults.describe(FileFaults.named(e)));
        }
      }
    }
    List<RealPath> hidden = new ArrayList<>(files.keySet());
    for (int from = 0; from < hidden.size(); from += FOLDERS_AT_ONCE) {
      failures.putAll(
          write(
              hidden.subList(from, Math.min(hidden.size(), from + FOLDERS_AT_ONCE)),
              files,
              contents));
    }
    for (List<Step> neighbours : files.values()) {
      for (Step step : neighbours) {
        if (!failures.containsKey(step.path)) {
          finishing.add(() -> finish(requireNonNull(staged.get(step.path)), step));
        }
      }
    }
    return failures;
  }

  /** What gives each fetched file its mode and time, and puts it on the disk. */
  List<DiskWaits.Wait> finishing() {
    return finishing;
  }

  @Nullable RealPath find(TreePath path) {
    return staged.get(path);
  }

  void clear() throws IOException {
    for (RealPath folder : places) {
      try {
        folder.delete();
      } catch (Handle.LinkException | NotDirectoryException moved) {
        // It has gone wherever the user has put its folder.
      }
    }
    places.clear();
  }

  private boolean holds(TreePath parent, Path name) {
    try {
      return project.isFolder(parent)
          && Files.exists(project.reach(project.real(parent).child(name)), NOFOLLOW_LINKS);
    } catch (IOException unreadable) {
      // The plan reports that for each path below it.
      return false;
    }
  }

  /** Fills some of the hidden folders, which stay open meanwhile. */
  private Map<TreePath, String> write(
      List<RealPath> hidden, Map<RealPath, List<Step>> steps, Changes.Contents contents)
      throws IOException {
    List<Handle> open = new ArrayList<>();
    try {
      Map<TreePath, Path> files = new HashMap<>();
      for (RealPath each : hidden) {
        Handle folder = each.openFolder();
        open.add(folder);
        for (Step step : requireNonNull(steps.get(each))) {
          files.put(step.path, folder.path().resolve(requireNonNull(staged.get(step.path)).name()));
        }
      }
      Map<TreePath, String> lost = contents.write(files);
      for (Handle folder : open) {
        RealPath place = folder.place();
        if (isStaged(place.path())) {
          places.add(place);
        }
      }
      return lost;
    } catch (IOException e) {
      throw FileFaults.named(e);
    } finally {
      for (Handle folder : open) {
        folder.close();
      }
    }
  }

  private void reserve(Step step, Path name, Map<RealPath, List<Step>> files) throws IOException {
    TreePath nearest = step.path.parent();
    while (nearest.depth() > 0 && !project.isFolder(nearest)) {
      nearest = nearest.parent();
    }
    RealPath folder = folders.get(nearest);
    if (folder == null) {
      folder = project.real(nearest).child(name);
      Files.createDirectory(
          project.reach(folder),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      folders.put(nearest, folder);
      places.add(folder);
      // This hides the folder, and itself, from git.
      Path ignore = project.reach(folder.child(FileNames.toPath(".gitignore")));
      Files.write(ignore, "*\n".getBytes(UTF_8), StandardOpenOption.CREATE_NEW);
    }
    RealPath file = folder.child(FileNames.toPath(Integer.toString(staged.size())));
    if (step.wanted().kind() == Entry.Kind.LINK) {
      FileMetadata.makeLink(project.reach(file), step.wanted());
    } else {
      files.computeIfAbsent(folder, key -> new ArrayList<>()).add(step);
    }
    staged.put(step.path, file);
  }

  private static void finish(RealPath staged, Step step) throws IOException {
    try (Handle file = staged.open()) {
      if (step.found != null && step.clearing == Step.Clearing.NONE) {
        keepOwners(file.path(), step.found);
      }
      FileMetadata.set(file.path(), step.wanted());
      file.sync();
    }
  }

  private static void keepOwners(Path file, FileStatus replaced) throws IOException {
    try {
      Files.setAttribute(file, "unix:gid", replaced.group());
      Files.setAttribute(file, "unix:uid", replaced.owner());
    } catch (FileSystemException notPermitted) {
      // The file then belongs to whom a new one would.
    }
  }
}
