package csgrid.cloud.bench;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.LocalCloud;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Sga;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;

/** The mock CSGrid with an SGA on the local Azure, both of which reach storage through a proxy. */
record ProxiedHost(MockServer server, Sga sga, LatencyProxy proxy, Account account, Path folder) {
  interface Trial {
    void run(ProxiedHost host) throws Exception;
  }

  static void run(Path dist, Duration roundTrip, Trial trial) throws Exception {
    Path folder = Files.createTempDirectory("sga-bench");
    try (LocalCloud cloud =
            LocalCloud.builder(folder.resolve("cloud"))
                .executor(dist.resolve("bin/sga-executor"))
                .start();
        LatencyProxy proxy =
            new LatencyProxy(
                Account.portOf(cloud.settings().getProperty(Account.AZURE_KEY)), roundTrip);
        MockServer server =
            MockServer.builder(folder.resolve("server")).plugins(dist.resolve("plugins")).open()) {
      Properties settings = cloud.settings();
      Account account = Account.ofAzure(settings.getProperty(Account.AZURE_KEY), proxy.port());
      settings.putAll(account.plugin());
      settings.setProperty("sga_max_machines", "1");
      settings.setProperty("sga_pool_default_min", "1");
      trial.run(
          new ProxiedHost(server, server.startSga("azure", settings), proxy, account, folder));
    } finally {
      FileTrees.delete(folder);
    }
  }
}
