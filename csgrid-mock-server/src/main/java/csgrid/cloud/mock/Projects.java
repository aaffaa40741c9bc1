package csgrid.cloud.mock;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csbase.server.plugin.service.IService;
import csbase.server.plugin.service.ServiceException;
import csbase.server.plugin.service.projectservice.IProjectService;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/** The repository of projects, and the host's {@code ProjectService}. */
final class Projects implements IService, IProjectService {
  private final Path root;
  private final Map<Object, Project> byId = new ConcurrentHashMap<>();
  private final Map<Path, ReadWriteLock> gates = new ConcurrentHashMap<>();

  Projects(Path root) throws IOException {
    this.root = PrivateFiles.folder(root);
  }

  Project create(String user, String name) throws IOException {
    Path folder = root.resolve(LocalTree.checkName(user)).resolve(LocalTree.checkName(name));
    return open(user, name, Files.createDirectories(folder));
  }

  Project open(String user, String name, Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      throw new IOException("The project " + folder + " is not a folder");
    }
    Project project =
        new Project(LocalTree.checkName(user), LocalTree.checkName(name), folder.toRealPath());
    byId.put(project.id(), project);
    return project;
  }

  /** Copies back share the read lock. The write lock keeps them all out of the folder. */
  ReadWriteLock gate(Project project) {
    return gates.computeIfAbsent(project.folder(), folder -> new ReentrantReadWriteLock());
  }

  @Override
  public String getProjectRepositoryPath() {
    return root.toString();
  }

  @Override
  public boolean existsProject(Object projectId) {
    return byId.containsKey(projectId);
  }

  @Override
  public boolean existsFile(Object projectId, String[] path) {
    return existsProject(projectId) && Files.exists(locate(projectId, path), NOFOLLOW_LINKS);
  }

  @Override
  public void createDirectory(Object projectId, String[] path) {
    try {
      Files.createDirectories(locate(projectId, path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void createDirectory(Object projectId, String[] parent, String name) {
    createDirectory(projectId, child(parent, name));
  }

  @Override
  public void copyFile(Object projectId, String[] file, String[] folder) {
    copyFile(projectId, file, projectId, folder);
  }

  @Override
  public void copyFile(Object projectId, String[] file, String[] folder, String name) {
    copy(locate(projectId, file), locate(projectId, child(folder, name)));
  }

  @Override
  public void copyFile(Object projectId, String[] file, Object targetProjectId, String[] folder) {
    Path source = locate(projectId, file);
    copy(source, locate(targetProjectId, child(folder, source.getFileName().toString())));
  }

  @Override
  public void removeFile(Object projectId, String[] path) throws ServiceException {
    if (!existsFile(projectId, path)) {
      throw new ServiceException();
    }
    try {
      FileTrees.delete(locate(projectId, path));
    } catch (IOException e) {
      ServiceException failure = new ServiceException();
      failure.initCause(e);
      throw failure;
    }
  }

  private Path locate(Object projectId, String[] path) {
    Project project = byId.get(projectId);
    if (project == null) {
      throw new IllegalArgumentException("There is no project " + projectId);
    }
    return LocalTree.inside(project.folder(), String.join("/", path));
  }

  private static String[] child(String[] parent, String name) {
    return Stream.concat(Arrays.stream(parent), Stream.of(name)).toArray(String[]::new);
  }

  private static void copy(Path source, Path target) {
    try {
      LocalTree.copy(source, target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
