package csgrid.cloud.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.util.concurrent.Striped;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.locks.Lock;

/** Remembers what has been stored, in a small file each. A lost note only costs another pull. */
final class PullNotes<T> {
  /** Work that reads or fills the store. */
  interface Step<A, B> {
    B apply(A given) throws IOException;
  }

  private final Striped<Lock> locks = Striped.lazyWeakLock(1024);
  private final Path folder;
  private final Class<T> type;

  PullNotes(Path folder, Class<T> type) {
    this.folder = folder;
    this.type = type;
  }

  /**
   * Gives the noted value if it is still usable, or else makes and notes one. Of those who come at
   * once with one key, only the first makes it.
   */
  T obtain(String key, Step<T, Boolean> usable, Step<String, T> maker) throws IOException {
    Path note = folder.resolve(Hash.of(key.getBytes(UTF_8)) + ".json");
    Lock lock = locks.get(key);
    lock.lock();
    try {
      Optional<T> noted = read(note);
      if (noted.isPresent() && usable.apply(noted.get())) {
        return noted.get();
      }
      T made = maker.apply(key);
      DurableFiles.folder(folder);
      DurableFiles.write(note, Json.MAPPER.writeValueAsBytes(made));
      return made;
    } finally {
      lock.unlock();
    }
  }

  private Optional<T> read(Path note) throws IOException {
    try {
      return Files.exists(note)
          ? Optional.of(Json.MAPPER.readValue(Files.readAllBytes(note), type))
          : Optional.empty();
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }
}
