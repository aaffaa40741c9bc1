package csgrid.cloud.entry.blob;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.loader.IsolatedTransfer;

/** The class that the host creates for the mechanism named {@code azure-copy-mechanism}. */
public final class BlobMechanism extends IsolatedTransfer {
  public BlobMechanism(IServiceManager host) {
    super(host, SharedBody.get());
  }
}
