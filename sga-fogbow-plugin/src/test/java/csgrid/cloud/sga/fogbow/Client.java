package csgrid.cloud.sga.fogbow;

import csgrid.cloud.core.model.Pool;
import csgrid.cloud.local.LocalFogbow;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.ssh.SshHost;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;

/** An SGA's tokens and machines, pointed at a local Fogbow. */
record Client(FogbowSettings settings, Tokens tokens, FogbowMachines machines)
    implements AutoCloseable {

  /** Each of the {@code changes} is {@code key=value}. */
  static Client open(LocalFogbow cloud, Path folder, Clock clock, String... changes)
      throws IOException {
    Properties properties = cloud.settings();
    properties.setProperty("fogbow_retry_interval", "20ms");
    FogbowSettings settings = read(properties, changes);
    Tokens tokens = new Tokens(settings, folder, clock);
    String owner = String.valueOf(folder.getFileName());
    return new Client(settings, tokens, new FogbowMachines(settings, tokens, owner, folder, clock));
  }

  static FogbowSettings read(Properties properties, String... changes) throws IOException {
    for (String change : changes) {
      String[] pair = change.split("=", 2);
      properties.setProperty(pair[0], pair[1]);
    }
    Settings settings = new Settings(properties);
    FogbowSettings read = FogbowSettings.read(settings);
    try {
      settings.check();
    } catch (SettingsException e) {
      throw new IOException(e.getMessage(), e);
    }
    return read;
  }

  CompletableFuture<Void> create(String name) {
    return create(name, Tokens.OWN);
  }

  CompletableFuture<Void> create(String name, String tenant) {
    Pool pool = settings.catalogue().pools().get(0);
    return machines.create(name, pool, tenant);
  }

  String run(String name, String script) throws IOException {
    try (SshHost host = new SshHost(machines.reach(name))) {
      return host.run(script).orThrow("run " + script).stdoutText().strip();
    }
  }

  @Override
  public void close() {
    machines.close();
  }
}
