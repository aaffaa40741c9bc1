package csgrid.cloud.transfer;

import csbase.server.plugin.service.IServiceManager;
import csbase.server.plugin.service.algorithmservice.IAlgorithmService;
import csbase.server.plugin.service.projectservice.IProjectService;
import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.protocol.settings.SettingsException;
import csgrid.cloud.protocol.store.Entry;
import csgrid.cloud.protocol.store.FileStore;
import csgrid.cloud.protocol.store.LocalFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * CSGrid's transfer mechanism on Blob Storage. It is thread-safe and cheap to create: instances
 * with the same settings share their clients and caches.
 */
public final class BlobTransfer implements ISGADataTransfer {
  private static final Connections CONNECTIONS = new Connections(Duration.ofSeconds(5));

  private final IServiceManager host;
  private Properties properties = new Properties();
  private @Nullable Account account;

  public BlobTransfer(IServiceManager host) {
    this.host = host;
  }

  /** Ends every instance's threads, once the calls under way return. A later call starts anew. */
  public static void shutDown() {
    CONNECTIONS.shutDown();
  }

  @Override
  public synchronized void setSGAProperties(@Nullable Properties properties) {
    this.properties = properties == null ? new Properties() : (Properties) properties.clone();
    this.account = null;
  }

  @Override
  public void copyTo(String[] local, String[] remote) throws SGADataTransferException {
    change(
        "copy " + quote(local) + " to " + quote(remote),
        store -> store.upload(HostPaths.local(local), HostPaths.remote(remote)));
  }

  @Override
  public void copyFrom(String[] remote, String[] local) throws SGADataTransferException {
    change(
        "copy " + quote(remote) + " back to " + quote(local),
        store -> store.download(HostPaths.remote(remote), HostPaths.local(local)));
  }

  @Override
  public void createDirectory(String[] remote) throws SGADataTransferException {
    change("create " + quote(remote), store -> store.createFolder(HostPaths.remote(remote)));
  }

  @Override
  public void remove(String[] remote) throws SGADataTransferException {
    change("remove " + quote(remote), store -> store.remove(HostPaths.remote(remote)));
  }

  @Override
  public boolean checkExistence(String[] remote) throws SGADataTransferException {
    return ask("look for " + quote(remote), store -> store.stat(HostPaths.remote(remote)))
        .isPresent();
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
    for (Entry entry :
        ask("list " + quote(remote), store -> store.walk(HostPaths.remote(remote)))) {
      if (entry.kind() != Entry.Kind.FOLDER) {
        times.put(entry.path().segments().toArray(new String[0]), entry.modifiedMillis());
      }
    }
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
        store -> {
          change.apply(store);
          return true;
        });
  }

  private <T> T ask(String action, Connection.Call<T> call) throws SGADataTransferException {
    try {
      return CONNECTIONS.use(account(), call);
    } catch (IOException | SettingsException | RuntimeException e) {
      throw failure(action, e);
    }
  }

  private synchronized Account account() throws SettingsException {
    if (account == null) {
      account = Account.read(properties);
    }
    return account;
  }

  private static SGADataTransferException failure(String action, Exception cause) {
    return new SGADataTransferException(
        "Could not " + action + ": " + LocalFiles.describe(cause), cause);
  }

  private static String quote(String @Nullable [] path) {
    return path == null ? "null" : "'" + String.join("/", path) + "'";
  }

  private interface Change {
    void apply(FileStore store) throws IOException;
  }
}
