package csgrid.cloud.link.mapped;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.link.storage.AttemptFolder;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.trees.ImmutableReturned;
import csgrid.cloud.ssh.trees.Returned;
import csgrid.cloud.ssh.trees.ReturnedFolder;
import csgrid.cloud.store.Links;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.ImmutableRefusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Makes a project's result of a CSGrid attempt's changes. The project is the server's folder that
 * holds all the outputs. Its snapshot has the files that the command may replace: those that nobody
 * else has changed since the inputs were read.
 */
public final class MappedResult {
  private final LinkStorage storage;
  private final AttemptFolder folder;
  private final Task task;
  private final Path serverFiles;
  private final Path projectFile;

  public MappedResult(LinkStorage storage, String attemptKey, Task task) {
    this.storage = storage;
    this.folder = storage.folderOf(attemptKey);
    this.task = task;
    this.serverFiles = folder.path.resolve("server-files");
    this.projectFile = folder.path.resolve("project.json");
  }

  /** Keeps how the outputs stood when this {@link InputSnapshot} was taken. */
  public void noteServerFiles(String inputs) throws IOException {
    folder.write(serverFiles, InputSnapshot.marksIn(storage.store.trees(), inputs));
  }

  /** Absent unless {@link #store} has been called. */
  Optional<ProjectFiles> project() throws IOException {
    return Files.exists(projectFile)
        ? Optional.of(Json.MAPPER.readValue(projectFile.toFile(), ProjectFiles.class))
        : Optional.empty();
  }

  public ChangeSet store(Returned fetched) throws IOException {
    OutputMap outputs = OutputMap.of(task);
    Path project = outputs.commonFolder();
    Returned returned = forCsgrid(fetched, outputs);
    UnaryOperator<TreePath> inProject =
        path -> TreePath.parse(FileNames.textOf(project.relativize(outputs.serverPathOf(path))));
    Set<TreePath> written = new HashSet<>();
    returned.folders().forEach(path -> written.add(inProject.apply(path)));
    returned.files().forEach(path -> written.add(inProject.apply(path)));
    returned.links().keySet().forEach(path -> written.add(inProject.apply(TreePath.parse(path))));
    TreeStore trees = storage.store.trees();
    String tree = trees.snapshot(RealPath.exact(project), replaceable(project, written)).hash();
    ProjectFiles stated =
        ImmutableProjectFiles.builder().path(FileNames.textOf(project)).tree(tree).build();
    folder.write(projectFile, Json.MAPPER.writeValueAsBytes(stated));
    return folder.store(
        trees, task, returned, path -> TreeStore.PROJECT.resolve(inProject.apply(path).toString()));
  }

  /** Its contract has no deletions, the server's folders keep their modes, and it follows links. */
  private Returned forCsgrid(Returned fetched, OutputMap outputs) {
    ImmutableReturned.Builder kept =
        ImmutableReturned.builder()
            .outcome(fetched.outcome())
            .folderModes(fetched.folderModes())
            .modifiedMillis(fetched.modifiedMillis())
            .refused(fetched.refused());
    fetched.folders().stream()
        .filter(path -> !Files.isDirectory(outputs.serverPathOf(path), NOFOLLOW_LINKS))
        .forEach(kept::addFolders);
    // The released plugin may have placed some already.
    fetched.files().stream()
        .filter(path -> Files.exists(ReturnedFolder.below(folder.files, path), NOFOLLOW_LINKS))
        .forEach(kept::addFiles);
    fetched
        .links()
        .forEach(
            (path, target) -> {
              Optional<String> inside = confined(outputs, TreePath.parse(path), target);
              if (inside.isPresent()) {
                kept.putLinks(path, inside.get());
              } else {
                kept.addRefused(
                    ImmutableRefusal.of(path, "it is a link that may lead out of the sandbox"));
              }
            });
    return kept.build();
  }

  private PathFilter replaceable(Path project, Set<TreePath> written) throws IOException {
    Set<TreePath> folders = new HashSet<>();
    written.forEach(path -> folders.addAll(path.ancestors()));
    // The released plugin noted no files, but made its inventory just after sending.
    boolean noted = Files.exists(serverFiles);
    FileTime sent =
        Files.exists(folder.inventory)
            ? Files.getLastModifiedTime(folder.inventory)
            : FileTime.fromMillis(0);
    FileMarks marks = new FileMarks(noted ? Files.readAllBytes(serverFiles) : new byte[0]);
    return (path, isFolder) -> {
      if (isFolder || !written.contains(path)) {
        return isFolder && folders.contains(path);
      }
      Path file = ReturnedFolder.below(project, path);
      BasicFileAttributes about =
          Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
      boolean unchanged =
          noted ? marks.showsUnchanged(file, about) : about.lastModifiedTime().compareTo(sent) <= 0;
      return unchanged && (about.isSymbolicLink() || Files.isReadable(file));
    };
  }

  /** The link's target, made relative, unless it may lead out of its output. */
  private Optional<String> confined(OutputMap outputs, TreePath path, String target) {
    TreePath tree = outputs.treeOf(path).orElse(path);
    String visible = task.rootFolder() + "/" + tree;
    Entry link = Entry.link(path, target, 0);
    return Optional.of(link)
        .filter(inside -> !path.equals(tree))
        .map(
            inside ->
                target.startsWith("/")
                    ? Links.relative(link, tree, FileNames.toPath(visible))
                    : link)
        .filter(relative -> Links.isConfined(relative, tree))
        .map(Entry::linkTarget);
  }
}
