package csgrid.cloud.local.compute;

import csgrid.cloud.local.http.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Ways in which Resource Manager may be awkward without being broken. Thread-safe. */
public final class ApiFaults {
  private record Refusals(int count, long retryAtNanos) {}

  private final Map<String, Refusals> refused = new HashMap<>();
  private int refusalsPerRequest;
  private Duration retryAfter = Duration.ZERO;
  private int throttled;
  private int earlyRetries;
  private volatile boolean emptyPages;

  /**
   * Answers every request, polls included, with 429 that many {@code times} before it is served. A
   * repeat that comes before {@code retryAfter}, in whole seconds, is refused and does not count.
   */
  public synchronized void throttle(int times, Duration retryAfter) {
    this.refusalsPerRequest = times;
    this.retryAfter = Duration.ofSeconds(retryAfter.toSeconds());
    refused.clear();
  }

  /** How many requests {@link #throttle} has refused. */
  public synchronized int throttled() {
    return throttled;
  }

  /** How many of those ignored {@code Retry-After}. */
  public synchronized int earlyRetries() {
    return earlyRetries;
  }

  /** While on, an empty page comes before each page of a listing. */
  public void emptyPages(boolean on) {
    emptyPages = on;
  }

  boolean hasEmptyPages() {
    return emptyPages;
  }

  synchronized void admit(Request request) throws ApiException {
    String key = request.method() + " " + request.uri();
    long now = System.nanoTime();
    Refusals before = refused.getOrDefault(key, new Refusals(0, now));
    if (now - before.retryAtNanos() < 0) {
      earlyRetries++;
    } else if (before.count() < refusalsPerRequest) {
      refused.put(key, new Refusals(before.count() + 1, now + retryAfter.toNanos()));
    } else {
      refused.remove(key);
      return;
    }
    throttled++;
    throw ApiException.throttled("The local cloud was told to throttle", retryAfter);
  }
}
