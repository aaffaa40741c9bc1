package csgrid.cloud.entry.ssh;

import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.loader.IsolatedTransfer;
import csgrid.cloud.loader.SharedBody;

/** The class that the host creates for the mechanism named {@code ssh-datatransfer}. */
public final class SshMechanism extends IsolatedTransfer {
  static final SharedBody BODY =
      new SharedBody(SshMechanism.class, "csgrid.cloud.transfer.ssh.SshTransfer");

  public SshMechanism(IServiceManager host) {
    super(host, BODY.get());
  }
}
