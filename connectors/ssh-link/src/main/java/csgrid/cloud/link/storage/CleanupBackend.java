package csgrid.cloud.link.storage;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.ForwardingBackend;
import csgrid.cloud.core.ForwardingListener;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears the folders of a command's attempts once its end is in the journal. */
public final class CleanupBackend extends ForwardingBackend {
  private static final Logger LOG = LoggerFactory.getLogger(CleanupBackend.class);

  private final Threads threads = new Threads("cleanup", 1);
  private final LinkStorage storage;

  public CleanupBackend(Backend backend, LinkStorage storage) {
    super(backend);
    this.storage = storage;
  }

  @Override
  public void start(Listener listener) throws IOException {
    super.start(
        new ForwardingListener(listener) {
          @Override
          public void ended(CommandRecord command) {
            threads.run(() -> command.attempts().forEach(CleanupBackend.this::discard));
            listener.ended(command);
          }
        });
  }

  @Override
  public void close() {
    super.close();
    threads.end();
  }

  private void discard(Attempt attempt) {
    try {
      storage.folderOf(attempt.key()).discard();
    } catch (IOException e) {
      LOG.warn("Cannot remove {}: {}", storage.folderOf(attempt.key()).path, e.toString());
    }
  }
}
