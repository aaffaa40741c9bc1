package csgrid.cloud.transfer.ssh;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.settings.ValueType;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshSettings;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.transfer.TreeTransfer;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * CSGrid's transfer mechanism for a fixed SSH host. It is thread-safe and cheap to create:
 * instances with the same settings share their connections, which close when idle.
 */
public final class SshTransfer extends TreeTransfer {
  private static final Setting<String> ROOT_FOLDER =
      Setting.of(
          ROOT,
          ValueType.matching("/[^\\x00]*", "an absolute path"),
          "the folder on the SSH host that holds the sandboxes and programs");
  private static final Map<SshTarget, SshHost> HOSTS = new HashMap<>();

  private volatile Properties properties = new Properties();

  public SshTransfer(IServiceManager host) {
    super(host);
  }

  /** Ends every instance's connections and threads. A later call starts anew. */
  public static void shutDown() {
    synchronized (HOSTS) {
      HOSTS.values().forEach(SshHost::close);
      HOSTS.clear();
    }
  }

  @Override
  public void setSGAProperties(@Nullable Properties registered) {
    properties = registered == null ? new Properties() : (Properties) registered.clone();
  }

  @Override
  protected <T> T use(Call<T> call) throws IOException, SettingsException {
    Settings settings = new Settings(properties);
    SshTarget target = SshSettings.read(settings);
    String root = settings.get(ROOT_FOLDER);
    settings.check();
    SshTree tree;
    synchronized (HOSTS) {
      tree = new SshTree(HOSTS.computeIfAbsent(target, SshHost::new), root);
    }
    try {
      return call.apply(tree);
    } catch (ConnectionLostException dropped) {
      return call.apply(tree);
    }
  }
}
