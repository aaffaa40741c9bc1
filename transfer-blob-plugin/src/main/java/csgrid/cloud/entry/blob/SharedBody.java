package csgrid.cloud.entry.blob;

import csgrid.cloud.loader.IsolatedClassLoader;
import csgrid.cloud.loader.PluginBody;
import org.jspecify.annotations.Nullable;

/** One loader for all mechanisms: the host may create one for each command and never closes it. */
final class SharedBody {
  private static @Nullable PluginBody body;

  private SharedBody() {}

  static synchronized PluginBody get() {
    if (body == null) {
      IsolatedClassLoader loader = IsolatedClassLoader.forPluginOf(SharedBody.class);
      body = new PluginBody(loader, "csgrid.cloud.transfer.BlobTransfer");
    }
    return body;
  }

  static synchronized void shutDown() {
    if (body != null) {
      body.callStatic("shutDown");
    }
  }
}
