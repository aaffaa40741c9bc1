package csgrid.cloud.mock;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.files.disk.FileTrees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A transfer plugin whose remote side is the local folder that the SGA registered as its root. */
public class FolderTransfer implements ISGADataTransfer {
  final List<String> copiedTo = new CopyOnWriteArrayList<>();
  final Set<Thread> fetchingThreads = ConcurrentHashMap.newKeySet();
  final Map<String[], Long> extraRemoteTimes = new ConcurrentHashMap<>();
  volatile boolean keepsTimes = true;
  volatile String unfetchable = "";
  private Path root;

  @Override
  public void setSGAProperties(Properties properties) {
    root = Path.of(properties.getProperty(ROOT));
  }

  @Override
  public void copyTo(String[] local, String[] remote) throws SGADataTransferException {
    copiedTo.add(String.join("/", remote));
    Path target = remote(remote);
    attempt(
        () -> {
          Files.createDirectories(target.getParent());
          LocalTree.copy(local(local), target);
          return keepsTimes ? target : Files.setLastModifiedTime(target, FileTime.fromMillis(1));
        });
  }

  @Override
  public void copyFrom(String[] remote, String[] local) throws SGADataTransferException {
    fetchingThreads.add(Thread.currentThread());
    if (remote[remote.length - 1].equals(unfetchable)) {
      throw new SGADataTransferException(unfetchable + " is damaged");
    }
    attempt(() -> Files.write(local(local), Files.readAllBytes(remote(remote))));
  }

  @Override
  public void createDirectory(String[] remote) throws SGADataTransferException {
    attempt(() -> Files.createDirectories(remote(remote)));
  }

  @Override
  public void remove(String[] remote) throws SGADataTransferException {
    attempt(
        () -> {
          FileTrees.delete(remote(remote));
          return null;
        });
  }

  @Override
  public boolean checkExistence(String[] remote) {
    return Files.exists(remote(remote));
  }

  @Override
  public Map<String[], Long> getLocalTimestamps(String[] local) throws SGADataTransferException {
    return times(Path.of("/"), local(local));
  }

  @Override
  public Map<String[], Long> getRemoteTimestamps(String[] remote) throws SGADataTransferException {
    Map<String[], Long> times = times(root, remote(remote));
    times.putAll(extraRemoteTimes);
    return times;
  }

  @Override
  public String[] getProjectsRootPath() {
    return new String[] {"projects"};
  }

  @Override
  public String[] getAlgorithmsRootPath() {
    return new String[] {"algorithms"};
  }

  private static Map<String[], Long> times(Path base, Path start) throws SGADataTransferException {
    Map<String[], Long> times = new HashMap<>();
    attempt(() -> LocalTree.scan(base, start))
        .files
        .forEach((name, time) -> times.put(name.split("/"), time));
    return times;
  }

  private Path remote(String[] segments) {
    return root.resolve(String.join("/", segments));
  }

  private static Path local(String[] segments) {
    return Path.of(String.join("/", segments));
  }

  private static <T> T attempt(Callable<T> work) throws SGADataTransferException {
    try {
      return work.call();
    } catch (Exception e) {
      throw new SGADataTransferException(e);
    }
  }
}
