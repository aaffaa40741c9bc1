package csgrid.cloud.core.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.settings.Secret;
import java.io.IOException;
import java.nio.file.Path;

/** Turns secret settings into references that are safe to register with the host. */
public final class SecretFiles {
  private SecretFiles() {}

  /** Returns a reference as it is. A literal goes to a file that only this user can read. */
  public static String reference(HostSettings host, String key, String text) throws IOException {
    if (Secret.isReference(text)) {
      return text;
    }
    Path file = host.persistenceFolder().resolve(host.fileStem() + "." + key);
    DurableFiles.write(file, text.getBytes(UTF_8));
    return Secret.FILE_PREFIX + file;
  }
}
