package csgrid.cloud.entry.blob;

import org.java.plugin.Plugin;

/** Ends the mechanisms' threads when JPF deactivates the plugin, as the contract has no stop. */
public final class BlobPlugin extends Plugin {
  @Override
  protected void doStart() {}

  @Override
  protected void doStop() {
    BlobMechanism.BODY.shutDown();
  }
}
