package csgrid.cloud.server.contract;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A transfer plugin whose other side is a folder. */
final class CopyTransfer implements ISGADataTransfer {
  final List<String> fetched = new CopyOnWriteArrayList<>();
  final List<Path> sent = new CopyOnWriteArrayList<>();
  private Path root;

  static Path copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    Process cp =
        new ProcessBuilder("cp", "-aT", "" + from, "" + to).redirectErrorStream(true).start();
    String said = new String(cp.getInputStream().readAllBytes());
    if (!said.isEmpty()) {
      throw new IOException(said);
    }
    return to;
  }

  @Override
  public void setSGAProperties(Properties registered) {
    root = Path.of(registered.getProperty(ROOT));
  }

  @Override
  public void copyTo(String[] local, String[] remote) throws SGADataTransferException {
    sent.add(path(local));
    run(() -> copy(path(local), root.resolve(path(remote))));
  }

  @Override
  public void copyFrom(String[] remote, String[] local) throws SGADataTransferException {
    fetched.add(remote[remote.length - 1]);
    run(() -> copy(root.resolve(path(remote)), path(local)));
  }

  @Override
  public void createDirectory(String[] remote) throws SGADataTransferException {
    run(() -> Files.createDirectories(root.resolve(path(remote))));
  }

  @Override
  public void remove(String[] remote) throws SGADataTransferException {
    run(
        () -> {
          FileTrees.delete(root.resolve(path(remote)));
          return true;
        });
  }

  @Override
  public boolean checkExistence(String[] remote) {
    return Files.exists(root.resolve(path(remote)));
  }

  @Override
  public Map<String[], Long> getRemoteTimestamps(String[] remote) throws SGADataTransferException {
    return checkExistence(remote) ? run(() -> times(root.resolve(path(remote)))) : Map.of();
  }

  @Override
  public Map<String[], Long> getLocalTimestamps(String[] local) {
    throw new UnsupportedOperationException();
  }

  @Override
  public String[] getProjectsRootPath() {
    throw new UnsupportedOperationException();
  }

  @Override
  public String[] getAlgorithmsRootPath() {
    throw new UnsupportedOperationException();
  }

  private Map<String[], Long> times(Path folder) throws IOException {
    Map<String[], Long> times = new HashMap<>();
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.toList()) {
        if (Files.isRegularFile(file, NOFOLLOW_LINKS) || Files.isSymbolicLink(file)) {
          long time = Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toMillis();
          times.put(root.relativize(file).toString().split("/"), time);
        }
      }
    }
    return times;
  }

  private static Path path(String[] segments) {
    return Path.of(String.join("/", segments));
  }

  private static <T> T run(Callable<T> call) throws SGADataTransferException {
    try {
      return call.call();
    } catch (Exception e) {
      throw new SGADataTransferException(e.toString(), e);
    }
  }
}
