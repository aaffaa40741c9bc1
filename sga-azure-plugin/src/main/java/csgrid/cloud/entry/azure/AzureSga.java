package csgrid.cloud.entry.azure;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.loader.IsolatedDaemon;

/** The class that the host creates for the SGA named {@code azure}. */
public final class AzureSga extends IsolatedDaemon {
  public AzureSga(IServiceManager host) {
    super(host, "csgrid.cloud.sga.azure.AzureDaemon");
  }
}
