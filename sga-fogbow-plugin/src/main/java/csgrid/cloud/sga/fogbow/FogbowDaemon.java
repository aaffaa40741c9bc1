package csgrid.cloud.sga.fogbow;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.core.daemon.SgaDaemon;

/** The SGA for Fogbow, inside the plugin's own class loader. */
public final class FogbowDaemon extends SgaDaemon {
  public FogbowDaemon(IServiceManager services) {
    super(services, FogbowPlatform::new);
  }
}
