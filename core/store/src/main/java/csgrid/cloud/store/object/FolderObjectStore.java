package csgrid.cloud.store.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Objects in a private local folder, one file each. A write is on the disk when it returns. Any
 * number of instances in one process may share the folder, but only one process at a time.
 */
public final class FolderObjectStore implements ObjectStore {
  private static final Object[] LOCKS = Stream.generate(Object::new).limit(256).toArray();
  private static final Duration ABANDONED = Duration.ofDays(1);

  private final Path objects;
  private final Path partials;

  /** The names that each unfinished listing found, by its prefix. */
  private final Map<String, NavigableSet<String>> listings = new ConcurrentHashMap<>();

  public FolderObjectStore(Path folder) throws IOException {
    Path real = DurableFiles.folder(folder).toRealPath();
    objects = DurableFiles.folder(real.resolve("objects"));
    partials = DurableFiles.folder(real.resolve("partial"));
    for (Path partial : FileTrees.list(partials)) {
      long modified = partial.toFile().lastModified();
      if (Instant.ofEpochMilli(modified).isBefore(Instant.now().minus(ABANDONED))) {
        Files.deleteIfExists(partial);
      }
    }
  }

  @Override
  public Optional<ObjectInfo> head(String name) throws IOException {
    return using(name, ObjectFile::info);
  }

  @Override
  public Optional<ObjectPart> read(String name, long offset, int length) throws IOException {
    return using(name, file -> new ObjectPart(file.info(), file.read(offset, length)));
  }

  @Override
  public Optional<String> putIfMatch(String name, byte[] bytes, @Nullable String etag)
      throws IOException {
    return replace(name, Collections.emptyMap(), bytes, etag);
  }

  @Override
  public void put(String name, byte[] bytes) throws IOException {
    synchronized (lockOf(name)) {
      putIfMatch(name, bytes, head(name).map(ObjectInfo::etag).orElse(null));
    }
  }

  @Override
  public boolean refresh(String name) throws IOException {
    return using(name, file -> file.append(new byte[0])).isPresent();
  }

  @Override
  public Optional<String> createLog(
      String name, Map<String, String> metadata, @Nullable String replacedEtag) throws IOException {
    return replace(name, metadata, new byte[0], replacedEtag);
  }

  @Override
  public Optional<String> append(String name, byte[] bytes, String etag, long length)
      throws IOException {
    return using(
        name,
        file ->
            file.info().etag().equals(etag) && file.info().length() == length
                ? file.append(bytes)
                : null);
  }

  @Override
  public boolean copy(String source, String sourceEtag, String target, @Nullable String targetEtag)
      throws IOException {
    ObjectPart whole = read(source, 0, Integer.MAX_VALUE).orElse(null);
    return whole != null
        && whole.info().etag().equals(sourceEtag)
        && replace(target, whole.info().metadata(), whole.bytes(), targetEtag).isPresent();
  }

  @Override
  public Optional<String> setMetadata(String name, Map<String, String> metadata, String etag)
      throws IOException {
    ObjectPart whole = read(name, 0, Integer.MAX_VALUE).orElse(null);
    return whole == null || !whole.info().etag().equals(etag)
        ? Optional.empty()
        : replace(name, metadata, whole.bytes(), etag);
  }

  @Override
  public ObjectPage list(String prefix, @Nullable String marker, int maxObjects)
      throws IOException {
    Instant now = Instant.now();
    NavigableSet<String> names = marker == null ? null : listings.get(prefix);
    if (names == null) {
      names = names(prefix);
    }
    List<ListedObject> page = new ArrayList<>();
    for (String name : marker == null ? names : names.tailSet(marker)) {
      if (page.size() == maxObjects) {
        listings.put(prefix, names);
        return ObjectPage.of(page, Optional.of(name), now);
      }
      using(
              name,
              file ->
                  ListedObject.of(
                      name,
                      file.info().length(),
                      file.info().etag(),
                      Files.getLastModifiedTime(fileOf(name)).toInstant()))
          .ifPresent(page::add);
    }
    listings.remove(prefix);
    return ObjectPage.of(page, Optional.empty(), now);
  }

  @Override
  public boolean delete(String name, String etag) throws IOException {
    synchronized (lockOf(name)) {
      if (!matches(name, etag)) {
        return false;
      }
      Files.delete(fileOf(name));
    }
    DurableFiles.sync(groupOf(name));
    return true;
  }

  private Optional<String> replace(
      String name, Map<String, String> metadata, byte[] bytes, @Nullable String replacedEtag)
      throws IOException {
    Path partial = partials.resolve(UUID.randomUUID().toString());
    try {
      String etag = ObjectFile.create(partial, metadata, bytes);
      synchronized (lockOf(name)) {
        if (!matches(name, replacedEtag)) {
          return Optional.empty();
        }
        Path group = DurableFiles.folder(groupOf(name));
        Files.move(partial, fileOf(name), StandardCopyOption.ATOMIC_MOVE);
        DurableFiles.sync(group);
        return Optional.of(etag);
      }
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private boolean matches(String name, @Nullable String etag) throws IOException {
    return Objects.equals(etag, head(name).map(ObjectInfo::etag).orElse(null));
  }

  private <T> Optional<T> using(String name, Use<T> use) throws IOException {
    synchronized (lockOf(name)) {
      try (ObjectFile file = ObjectFile.open(fileOf(name))) {
        return Optional.ofNullable(use.of(file));
      } catch (NoSuchFileException absent) {
        return Optional.empty();
      }
    }
  }

  private NavigableSet<String> names(String prefix) throws IOException {
    NavigableSet<String> names = new TreeSet<>();
    for (Path group : FileTrees.list(objects)) {
      String start = decode(group);
      if (start.startsWith(prefix) || prefix.startsWith(start)) {
        for (Path file : FileTrees.list(group)) {
          names.add(start + decode(file));
        }
      }
    }
    names.removeIf(name -> !name.startsWith(prefix));
    return names;
  }

  private Path fileOf(String name) throws IOException {
    return groupOf(name).resolve(encode(name.substring(groupLength(name))));
  }

  /** A name's first two segments are its folder, so that listing one kind reads no other. */
  private Path groupOf(String name) throws IOException {
    return objects.resolve(encode(name.substring(0, groupLength(name))));
  }

  private static int groupLength(String name) {
    return name.indexOf('/', name.indexOf('/') + 1) + 1;
  }

  /** The mark keeps a name from being empty, or all dots. */
  private static String encode(String text) throws IOException {
    return "_" + URLEncoder.encode(text, UTF_8.name());
  }

  private static String decode(Path file) throws IOException {
    return URLDecoder.decode(String.valueOf(file.getFileName()).substring(1), UTF_8.name());
  }

  private static Object lockOf(String name) {
    return LOCKS[Math.floorMod(name.hashCode(), LOCKS.length)];
  }

  private interface Use<T> {
    @Nullable T of(ObjectFile file) throws IOException;
  }
}
