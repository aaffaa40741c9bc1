package csgrid.cloud.entry.fogbow;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.loader.IsolatedDaemon;

/** The class that the host creates for the SGA named {@code fogbow}. */
public final class FogbowSga extends IsolatedDaemon {
  public FogbowSga(IServiceManager host) {
    super(host, "csgrid.cloud.sga.fogbow.FogbowDaemon");
  }
}
