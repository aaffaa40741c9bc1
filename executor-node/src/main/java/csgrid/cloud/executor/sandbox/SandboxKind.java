package csgrid.cloud.executor.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The values of {@code sga_sandbox}. */
public enum SandboxKind {
  AUTO,
  BUBBLEWRAP,
  NONE;

  private static final Logger LOG = LoggerFactory.getLogger(SandboxKind.class);

  /**
   * Chooses the sandbox, trying bubblewrap for real: it is often installed but forbidden.
   *
   * @param hidden files and folders that commands must not see
   * @param scratch a folder for the trial's files
   */
  public Sandbox open(List<Path> hidden, Path scratch) throws IOException, InterruptedException {
    String reason = "sga_sandbox is none";
    if (this != NONE) {
      try {
        Sandbox sandbox = BubblewrapSandbox.tryOut(hidden, scratch);
        LOG.info("Commands run in a bubblewrap sandbox");
        return sandbox;
      } catch (IOException e) {
        reason = "bubblewrap does not work here (" + e.getMessage() + ")";
        if (this == BUBBLEWRAP) {
          throw new IOException(
              "sga_sandbox is bubblewrap, but "
                  + reason
                  + ". Install it (on Debian or Ubuntu: sudo apt-get install bubblewrap) and allow"
                  + " user namespaces, or set sga_sandbox to none",
              e);
        }
      }
    }
    LOG.warn(
        "Commands run in the real folders and can reach all that this user can, because {}",
        reason);
    return new RealFolderSandbox();
  }
}
