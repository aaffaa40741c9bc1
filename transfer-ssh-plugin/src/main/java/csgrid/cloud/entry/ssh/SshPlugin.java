package csgrid.cloud.entry.ssh;

import org.java.plugin.Plugin;

/** Ends the mechanisms' threads when JPF deactivates the plugin, as the contract has no stop. */
public final class SshPlugin extends Plugin {
  @Override
  protected void doStart() {}

  @Override
  protected void doStop() {
    SshMechanism.BODY.shutDown();
  }
}
