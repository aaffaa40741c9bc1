package csgrid.cloud.link.storage;

import csgrid.cloud.core.elastic.StoreWorkspace;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.ssh.trees.Returned;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The server's side of the link: the store, and private folders for files on their way. A result is
 * whole in the store before its machine is released. Thread-safe.
 */
public final class LinkStorage {
  public final FileStore store;

  private final Path attempts;

  public LinkStorage(FileStore store, Path folder) throws IOException {
    this.store = store;
    this.attempts = DurableFiles.folder(folder.toAbsolutePath().resolve("returns"));
  }

  public AttemptFolder folderOf(String attemptKey) {
    return new AttemptFolder(attempts.resolve(attemptKey));
  }

  public Optional<Outcome> outcomeOf(String attemptKey) throws IOException {
    Optional<Outcome> stored = new StoreWorkspace(store).storedOutcome(attemptKey);
    return stored.isPresent() ? stored : releasedResult(attemptKey).map(Returned::outcome);
  }

  public void save(String attemptKey, Outcome outcome, ChangeSet changes) throws IOException {
    store.saveResult(attemptKey, Messages.encode(outcome), changes);
  }

  public Optional<Returned> releasedResult(String attemptKey) throws IOException {
    Path manifest = folderOf(attemptKey).releasedManifest;
    return Files.exists(manifest)
        ? Optional.of(Json.MAPPER.readValue(manifest.toFile(), Returned.class))
        : Optional.empty();
  }
}
