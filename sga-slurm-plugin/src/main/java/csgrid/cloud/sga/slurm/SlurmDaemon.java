package csgrid.cloud.sga.slurm;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.core.daemon.SgaDaemon;

/** The SGA for Slurm, inside the plugin's own class loader. */
public final class SlurmDaemon extends SgaDaemon {
  public SlurmDaemon(IServiceManager services) {
    super(services, SlurmPlatform::new);
  }
}
