package csgrid.cloud.server.tes;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.tes.storage.Locations;
import csgrid.cloud.server.users.Grants;
import csgrid.cloud.server.users.Rights;
import csgrid.cloud.store.FileStore;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Reads a command's mount or image from a granted folder, as a task's input is read. */
public final class GrantedTrees implements Rights.GrantedFiles {
  private final Function<String, Grants> grants;
  private final Map<FileStore, StoredFiles> known = new ConcurrentHashMap<>();

  public GrantedTrees(Function<String, Grants> grants) {
    this.grants = grants;
  }

  @Override
  public String store(String user, String path, FileStore into) throws IOException {
    try (Locations local = new Locations(List.of())) {
      return known
          .computeIfAbsent(into, store -> new StoredFiles(store.trees()))
          .treeOf(local.find(path, grants.apply(user)), System.currentTimeMillis());
    } catch (IOException | IllegalArgumentException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedIOException("The server is stopping");
      }
      throw new IOException(
          "%s did not come from your computer, and cannot be read on the server: %s"
              .formatted(path, FileFaults.describe(e)),
          e);
    }
  }
}
