package csgrid.cloud.ssh.tar;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.ssh.script.RunningScript;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;

/**
 * Brings files back from a host that is not trusted. Nothing is written outside the folder or
 * through a link. Links that may lead out, devices and FIFOs are refused, a hard link becomes a
 * copy, and setuid, setgid and sticky bits are dropped.
 */
public final class TarDownload {
  /** More than any tar pads its end with. */
  private static final int TRAILING_BYTES = 1 << 20;

  private TarDownload() {}

  /**
   * Merges the tar that a script prints into a folder, which is created. A script that prints
   * nothing and succeeds has sent no files. After a failure the files that arrived whole remain.
   *
   * @return what was not written, by its name below the folder
   * @throws ScriptFailedException if the script's exit code is not 0
   */
  public static List<Refusal> fetch(ScriptHost host, String script, Path localFolder)
      throws IOException {
    return unpack(
        host, script, localFolder, tar -> new TarExtractor(tar, localFolder).extract(tar.next()));
  }

  /**
   * Copies one file, link or folder under a name of the caller's choice. A link that the rule
   * refuses is left out, unless the very same one is there already.
   *
   * @param remoteName the first entry's name, which is empty for a tar of "."
   * @param base the part of the local path that may pass through links
   * @param below the rest of the local path, which may not. It may be empty
   */
  public static List<Refusal> fetchTree(
      ScriptHost host, String script, String remoteName, Path base, Path below, LinkRule links)
      throws IOException {
    return unpack(
        host,
        script,
        base.resolve(below),
        tar -> {
          TarArchiveEntry first = tar.next();
          if (first == null) {
            throw new IOException("the host sent nothing");
          }
          Path parent = base.toAbsolutePath().getParent();
          Path name = base.getFileName();
          boolean intoBase =
              !below.toString().isEmpty() || (first.isDirectory() && Files.isDirectory(base));
          TarExtractor extractor =
              intoBase || parent == null || name == null
                  ? new TarExtractor(tar, base, remoteName, below, links)
                  : new TarExtractor(tar, parent, remoteName, name, links);
          return extractor.extract(first);
        });
  }

  private interface Unpacking {
    List<Refusal> apply(TarReader tar) throws IOException;
  }

  private static List<Refusal> unpack(
      ScriptHost host, String script, Path local, Unpacking unpacking) throws IOException {
    String action = "fetch '" + local + "' from " + host.name();
    try (RunningScript command = host.open(script)) {
      command.stdin().close();
      command.readInBulk();
      List<Refusal> refused;
      try {
        refused = unpacking.apply(new TarReader(command.stdout()));
      } catch (ConnectionLostException | InterruptedIOException e) {
        throw e;
      } catch (IOException e) {
        if (command.hasPrintedAll()) {
          command.awaitSuccess(action);
        }
        throw new IOException("Cannot " + action + ": " + FileFaults.describe(e), e);
      }
      skipPadding(command.stdout(), action);
      command.awaitSuccess(action);
      return refused;
    }
  }

  private static void skipPadding(InputStream in, String action) throws IOException {
    byte[] padding = new byte[16 << 10];
    int total = 0;
    for (int count = in.read(padding); count >= 0; count = in.read(padding)) {
      total += count;
      boolean blank = total <= TRAILING_BYTES;
      for (int i = 0; i < count; i++) {
        blank &= padding[i] == 0;
      }
      if (!blank) {
        throw new IOException("Cannot " + action + ": more data follows the end of the tar");
      }
    }
  }
}
