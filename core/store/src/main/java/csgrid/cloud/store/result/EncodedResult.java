package csgrid.cloud.store.result;

import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.Optional;

/** An attempt's result, ready to be stored. */
public final class EncodedResult {
  static final int MAX_SMALL_BYTES = 96 << 10;

  private final String attemptKey;
  private final byte[] bytes;
  private final boolean small;

  private EncodedResult(String attemptKey, byte[] bytes, boolean small) {
    this.attemptKey = attemptKey;
    this.bytes = bytes;
    this.small = small;
  }

  public static EncodedResult of(String attemptKey, byte[] outcomeJson, ChangeSet changes)
      throws IOException {
    try {
      byte[] bytes = ResultFormat.encode(outcomeJson, changes);
      boolean whole =
          changes.items().stream()
              .allMatch(item -> item.content.isInResults() && item.content.objects().isEmpty());
      return new EncodedResult(attemptKey, bytes, whole && bytes.length <= MAX_SMALL_BYTES);
    } catch (StoreException e) {
      throw LocalFiles.naming("store the result of", attemptKey, e);
    }
  }

  /** The part of a key before its two dashes, which some attempts on one machine share. */
  static Optional<String> groupOf(String attemptKey) {
    int end = attemptKey.lastIndexOf("--");
    return end > 0 ? Optional.of(attemptKey.substring(0, end)) : Optional.empty();
  }

  public String attemptKey() {
    return attemptKey;
  }

  /** The caller must not change them. */
  public byte[] bytes() {
    return bytes;
  }

  /** Whether it is short and holds all its files itself, so that it refers to no other object. */
  public boolean isSmall() {
    return small;
  }

  /** Results with the same group may share a bundle. */
  public Optional<String> bundleGroup() {
    return small ? groupOf(attemptKey) : Optional.empty();
  }
}
