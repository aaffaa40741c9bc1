package csgrid.cloud.transfer;

import csbase.server.plugin.service.IServiceManager;
import csbase.server.plugin.service.algorithmservice.IAlgorithmService;
import csbase.server.plugin.service.projectservice.IProjectService;
import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.settings.SettingsException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CSGrid's transfer calls on a {@link RemoteTree}: their paths, their maps and their errors. */
public abstract class TreeTransfer implements ISGADataTransfer {
  private final IServiceManager host;

  protected TreeTransfer(IServiceManager host) {
    this.host = host;
  }

  /** Work on the remote tree. Repeating it does no harm. */
  public interface Call<T> {
    T apply(RemoteTree tree) throws IOException;
  }

  /** Runs a call on the tree that the SGA's properties name. */
  protected abstract <T> T use(Call<T> call) throws IOException, SettingsException;

  @Override
  public void copyTo(String[] local, String[] remote) throws SGADataTransferException {
    change(
        "copy " + quote(local) + " to " + quote(remote),
        tree -> tree.upload(HostPaths.local(local), HostPaths.remote(remote)));
  }

  @Override
  public void copyFrom(String[] remote, String[] local) throws SGADataTransferException {
    change(
        "copy " + quote(remote) + " back to " + quote(local),
        tree -> tree.download(HostPaths.remote(remote), HostPaths.local(local)));
  }

  @Override
  public void createDirectory(String[] remote) throws SGADataTransferException {
    change("create " + quote(remote), tree -> tree.createFolder(HostPaths.remote(remote)));
  }

  @Override
  public void remove(String[] remote) throws SGADataTransferException {
    change("remove " + quote(remote), tree -> tree.remove(HostPaths.remote(remote)));
  }

  @Override
  public boolean checkExistence(String[] remote) throws SGADataTransferException {
    return ask("look for " + quote(remote), tree -> tree.exists(HostPaths.remote(remote)));
  }

  @Override
  public Map<String[], Long> getLocalTimestamps(String[] local) throws SGADataTransferException {
    try {
      return LocalTimes.of(local);
    } catch (IOException | IllegalArgumentException e) {
      throw failure("list " + quote(local), e);
    }
  }

  @Override
  @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The contract's type.
  public Map<String[], Long> getRemoteTimestamps(String[] remote) throws SGADataTransferException {
    Map<String[], Long> times = new LinkedHashMap<>();
    ask("list " + quote(remote), tree -> tree.times(HostPaths.remote(remote)))
        .forEach((path, millis) -> times.put(path.segments().toArray(new String[0]), millis));
    return times;
  }

  @Override
  public String[] getProjectsRootPath() throws SGADataTransferException {
    return new String[] {
      service("ProjectService", IProjectService.class).getProjectRepositoryPath()
    };
  }

  @Override
  public String[] getAlgorithmsRootPath() throws SGADataTransferException {
    return new String[] {
      service("AlgorithmService", IAlgorithmService.class).getAlgorithmRepositoryPath()
    };
  }

  private <T> T service(String name, Class<T> type) throws SGADataTransferException {
    Object service = host.getService(name);
    if (!type.isInstance(service)) {
      throw new SGADataTransferException("The host offers no " + name);
    }
    return type.cast(service);
  }

  private void change(String action, Change change) throws SGADataTransferException {
    ask(
        action,
        tree -> {
          change.apply(tree);
          return true;
        });
  }

  private <T> T ask(String action, Call<T> call) throws SGADataTransferException {
    try {
      return use(call);
    } catch (IOException | SettingsException | RuntimeException e) {
      throw failure(action, e);
    }
  }

  private static SGADataTransferException failure(String action, Exception cause) {
    return new SGADataTransferException(
        "Could not " + action + ": " + FileFaults.describe(cause), cause);
  }

  private static String quote(String @Nullable [] path) {
    return path == null ? "null" : "'" + String.join("/", path) + "'";
  }

  private interface Change {
    void apply(RemoteTree tree) throws IOException;
  }
}
