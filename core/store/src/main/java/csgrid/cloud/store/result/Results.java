package csgrid.cloud.store.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.Hash;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.format.Frames;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.object.ListedObject;
import csgrid.cloud.store.object.ObjectPart;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What attempts leave. A result is written once: as an object of its own or, if it is small, in a
 * bundle with others of its group. A checkpoint is one object, which each later one replaces.
 */
public final class Results {
  public static final String BUNDLES = "v" + Layout.VERSION + "/bundles/";
  public static final String CHECKPOINTS = "v" + Layout.VERSION + "/checkpoints/";

  /** The most that a bundle's results may take together. */
  public static final int MAX_BUNDLE_BYTES = 512 << 10;

  /** A result longer than this is large, and only one such is decoded at a time. */
  private static final int FIRST_READ_BYTES = 1 << 20;

  private static final int MAX_BUNDLES_OF_A_GROUP = 1000;
  private static final long MAX_REMEMBERED_BYTES = 8 << 20;

  private final ObjectStore container;
  private final Object largeReads = new Object();
  private final Map<String, byte[]> remembered = new LinkedHashMap<>();
  private long rememberedBytes;

  public Results(ObjectStore container) {
    this.container = container;
  }

  /** What the names of all that an attempt may have stored here begin with. */
  public static List<String> prefixesOf(String attemptKey) {
    List<String> prefixes =
        new ArrayList<>(Arrays.asList(Layout.result(attemptKey), checkpoint(attemptKey)));
    EncodedResult.groupOf(attemptKey).map(Results::bundles).ifPresent(prefixes::add);
    return prefixes;
  }

  public void save(String attemptKey, byte[] outcomeJson, ChangeSet changes) throws IOException {
    save(Collections.singletonList(EncodedResult.of(attemptKey, outcomeJson, changes)));
  }

  /** Makes one request. Several results must have the same {@link EncodedResult#bundleGroup}. */
  public void save(List<EncodedResult> results) throws IOException {
    EncodedResult first = results.get(0);
    if (results.size() == 1) {
      container.putIfAbsent(Layout.result(first.attemptKey()), first.bytes());
      return;
    }
    String group = first.bundleGroup().orElse(null);
    if (group == null
        || results.stream().anyMatch(r -> !r.bundleGroup().equals(first.bundleGroup()))) {
      throw new IllegalArgumentException("These results cannot share a bundle");
    }
    container.putIfAbsent(bundle(group, first.attemptKey()), ResultFormat.encodeBundle(results));
  }

  /** Takes the copy of a stored result that came with a node's status, so as not to read it. */
  public synchronized void remember(String attemptKey, byte[] result) {
    if (remembered.putIfAbsent(attemptKey, result) == null) {
      rememberedBytes += result.length;
    }
    for (Iterator<byte[]> oldest = remembered.values().iterator();
        rememberedBytes > MAX_REMEMBERED_BYTES; ) {
      rememberedBytes -= oldest.next().length;
      oldest.remove();
    }
  }

  public Optional<StoredResult> load(String attemptKey) throws IOException {
    byte[] known = recall(attemptKey);
    if (known == null) {
      Optional<StoredResult> own = load(Layout.result(attemptKey), attemptKey);
      Optional<String> group = EncodedResult.groupOf(attemptKey);
      if (own.isPresent() || !group.isPresent()) {
        return own;
      }
      known = searchBundles(group.get(), attemptKey);
    }
    return known == null ? Optional.empty() : Optional.of(decode(attemptKey, known));
  }

  /**
   * Finds the results of attempts that a node was saving together when it crashed. A node may not
   * list objects, so it misses a bundle whose first attempt is not among these.
   */
  public Map<String, StoredResult> loadInterrupted(List<String> attemptKeys) throws IOException {
    Map<String, byte[]> bundled = new HashMap<>();
    for (String key : attemptKeys) {
      Optional<String> group = EncodedResult.groupOf(key);
      if (group.isPresent() && !bundled.containsKey(key)) {
        bundled.putAll(readBundle(bundle(group.get(), key), group.get()));
      }
    }
    Map<String, StoredResult> found = new HashMap<>();
    for (String key : attemptKeys) {
      byte[] bytes = bundled.get(key);
      (bytes == null ? load(Layout.result(key), key) : Optional.of(decode(key, bytes)))
          .ifPresent(result -> found.put(key, result));
    }
    return found;
  }

  /** Replaces an attempt's checkpoint at one stroke. All its content must be stored already. */
  public void saveCheckpoint(String attemptKey, ChangeSet changes) throws IOException {
    container.put(checkpoint(attemptKey), ResultFormat.encode(new byte[0], changes));
  }

  /** What an attempt's latest whole checkpoint has changed in the command's snapshot. */
  public Optional<ChangeSet> loadCheckpoint(String attemptKey) throws IOException {
    return load(checkpoint(attemptKey), "the checkpoint of " + attemptKey)
        .map(StoredResult::changes);
  }

  /** Reads the object {@code name}, which errors call {@code label}. */
  public Optional<StoredResult> load(String name, String label) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return read(name);
      } catch (StoreException e) {
        if (attempt == Containers.READ_ATTEMPTS) {
          throw LocalFiles.naming("read the result of", label, e);
        }
      }
    }
  }

  private Optional<StoredResult> read(String name) throws IOException {
    Optional<ObjectPart> first = container.read(name, 0, FIRST_READ_BYTES);
    if (!first.isPresent()) {
      return Optional.empty();
    }
    long length = first.get().info().length();
    if (length <= FIRST_READ_BYTES) {
      return Optional.of(ResultFormat.decode(first.get().bytes()));
    }
    // An outsize object, or one that does not begin as a frame, is refused before it is read.
    ResultBudget.checkBytes(length);
    Frames.open(first.get().bytes(), 0, (int) length);
    synchronized (largeReads) {
      Optional<ObjectPart> whole = container.read(name, 0, (int) length);
      return whole.isPresent()
          ? Optional.of(ResultFormat.decode(whole.get().bytes()))
          : Optional.empty();
    }
  }

  private synchronized byte @Nullable [] recall(String attemptKey) {
    return remembered.get(attemptKey);
  }

  /** Whoever wants one result of a group will soon want the others, so they are remembered. */
  private byte @Nullable [] searchBundles(String group, String attemptKey) throws IOException {
    StoreException damage = null;
    for (ListedObject object :
        container.list(bundles(group), null, MAX_BUNDLES_OF_A_GROUP).objects()) {
      try {
        Map<String, byte[]> results = readBundle(object.name(), group);
        results.forEach(this::remember);
        if (results.containsKey(attemptKey)) {
          return results.get(attemptKey);
        }
      } catch (StoreException e) {
        damage = e;
      }
    }
    if (damage != null) {
      throw damage;
    }
    return null;
  }

  private Map<String, byte[]> readBundle(String name, String group) throws IOException {
    for (int attempt = 1; ; attempt++) {
      Optional<ObjectPart> whole = container.read(name, 0, FIRST_READ_BYTES);
      try {
        Map<String, byte[]> results =
            whole.isPresent() ? ResultFormat.decodeBundle(whole.get().bytes()) : new HashMap<>();
        // One machine may not speak for another's attempts.
        results.keySet().removeIf(key -> !EncodedResult.groupOf(key).equals(Optional.of(group)));
        return results;
      } catch (StoreException e) {
        if (attempt == Containers.READ_ATTEMPTS) {
          throw LocalFiles.naming("read the results in", name, e);
        }
      }
    }
  }

  private static StoredResult decode(String attemptKey, byte[] bytes) throws IOException {
    try {
      return ResultFormat.decode(bytes);
    } catch (StoreException e) {
      throw LocalFiles.naming("read the result of", attemptKey, e);
    }
  }

  private static String checkpoint(String attemptKey) {
    return CHECKPOINTS + Hash.of(attemptKey.getBytes(UTF_8));
  }

  private static String bundles(String group) {
    return BUNDLES + Hash.of(group.getBytes(UTF_8)) + "/";
  }

  private static String bundle(String group, String firstKey) {
    return bundles(group) + Hash.of(firstKey.getBytes(UTF_8));
  }
}
