package csgrid.cloud.server.work;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts large work into short steps. The database and each SGA serve their callers in order of
 * arrival, so another user's call then waits for one step at most.
 */
public final class Slices {
  /** So many commands take a few milliseconds to write. */
  public static final int SIZE = 100;

  private Slices() {}

  public static <T> List<List<T>> of(List<T> items) {
    return IntStream.iterate(0, from -> from < items.size(), from -> from + SIZE)
        .mapToObj(from -> items.subList(from, Math.min(items.size(), from + SIZE)))
        .toList();
  }
}
