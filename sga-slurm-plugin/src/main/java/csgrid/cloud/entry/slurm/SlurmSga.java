package csgrid.cloud.entry.slurm;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.loader.IsolatedDaemon;

/** The class that the host creates for the SGA named {@code slurm}. */
public final class SlurmSga extends IsolatedDaemon {
  public SlurmSga(IServiceManager host) {
    super(host, "csgrid.cloud.sga.slurm.SlurmDaemon");
  }
}
