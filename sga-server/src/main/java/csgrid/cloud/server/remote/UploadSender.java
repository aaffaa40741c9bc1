package csgrid.cloud.server.remote;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ProjectSelection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.SnapshotTime;
import csgrid.cloud.server.api.files.Upload;
import csgrid.cloud.store.StoredTree;
import csgrid.cloud.store.TreeSender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.codec.digest.DigestUtils;

/** Sends a submission's project, mounts and local images: of each, only what the server lacks. */
final class UploadSender {
  private final CommandService server;
  private final FileCalls files;
  private final OwnSubmissions own;
  private final String url;
  private final Path memories;

  /** So that all the lines of a graph get one version of a mount, whichever call they come in. */
  private final Map<String, Set<String>> sentByUpload = new ConcurrentHashMap<>();

  UploadSender(
      CommandService server, FileCalls files, OwnSubmissions own, String url, Path memories) {
    this.server = server;
    this.files = files;
    this.own = own;
    this.url = url;
    this.memories = memories;
  }

  /** Sends everything as it is now, and returns the warnings about it. */
  List<String> send(Submission submission, Collection<Map<String, String>> ownParameters)
      throws ServiceException {
    String id = requireNonNull(submission.upload());
    SnapshotTime begun = new SnapshotTime(server.status().now(), System.currentTimeMillis());
    List<String> warnings = new ArrayList<>();
    Map<String, String> trees = new HashMap<>();
    try {
      Path project = Path.of(submission.project()).toRealPath();
      trees.put(
          submission.project(),
          snapshot(project, project, ProjectSelection.of(project, submission), warnings));
    } catch (IOException e) {
      throw cannotSend("The project's files", e);
    }
    sentByUpload.put(id, new HashSet<>(trees.keySet()));
    trees.putAll(sendNamed(id, List.of(submission.parameters()), warnings));
    trees.putAll(sendNamed(id, ownParameters, warnings));
    files.save(id, new Upload(trees, begun));
    return warnings;
  }

  /** Sends the paths that further commands of a submission name. */
  List<String> add(Submission submission, Collection<Map<String, String>> ownParameters)
      throws ServiceException {
    List<String> warnings = new ArrayList<>();
    String id = submission.upload();
    Map<String, String> trees = id == null ? Map.of() : sendNamed(id, ownParameters, warnings);
    if (!trees.isEmpty()) {
      files.save(requireNonNull(id), new Upload(trees, null));
    }
    return warnings;
  }

  /** A path that is not here is left to the server, which has it if its folder is granted. */
  private Map<String, String> sendNamed(
      String id, Collection<Map<String, String>> parameters, List<String> warnings)
      throws ServiceException {
    Set<String> sent = sentByUpload.computeIfAbsent(id, none -> new HashSet<>());
    Map<String, String> trees = new HashMap<>();
    for (Map<String, String> each : parameters) {
      for (String mount : Parameters.splitPaths(each.getOrDefault(Parameters.MOUNT, ""))) {
        if (!sent.contains(mount) && Files.isRegularFile(Path.of(mount))) {
          throw new ServiceException(
              Kind.REFUSED, "The mount " + mount + " is a file. Give the folder that holds it");
        }
      }
    }
    for (String name :
        parameters.stream().flatMap(each -> Parameters.localPaths(each).stream()).toList()) {
      Path path = Path.of(name);
      if (path.isAbsolute() && sent.add(name) && Files.exists(path)) {
        try {
          trees.put(name, sendWhole(path.toRealPath(), warnings));
        } catch (IOException e) {
          throw cannotSend("The files of " + name, e);
        }
      }
    }
    return trees;
  }

  /** A file travels as a tree that holds only it. */
  private String sendWhole(Path path, List<String> warnings) throws IOException, ServiceException {
    if (Files.isDirectory(path)) {
      return snapshot(path, path, csgrid.cloud.files.pattern.PathFilter.all(), warnings);
    }
    TreePath only = TreePath.of(String.valueOf(path.getFileName()));
    return snapshot(
        path, requireNonNull(path.getParent()), (other, isFolder) -> other.equals(only), warnings);
  }

  /** A file that is sent alone has a memory of its own, since its folder may be the project. */
  private String snapshot(
      Path sent,
      Path folder,
      csgrid.cloud.files.pattern.PathFilter selection,
      List<String> warnings)
      throws IOException, ServiceException {
    Path memory =
        memories.resolve(DigestUtils.sha256Hex(url + "\n" + own.user().name() + "\n" + sent));
    StoredTree tree = TreeSender.send(folder, selection, files, memory);
    warnings.addAll(tree.warnings());
    return tree.hash();
  }

  private static ServiceException cannotSend(String what, IOException cause) {
    return new ServiceException(
        Kind.REFUSED, what + " cannot be sent. " + FileFaults.describe(cause), cause);
  }
}
