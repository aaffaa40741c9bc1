package csgrid.cloud.sga.fogbow;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.sga.fogbow.api.OrderView;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names an SGA's orders, and tells which of a list it may delete. A name holds the journal's owner
 * and a mark of the server's place, because a copy of the journal has the same owner. Thread-safe.
 */
final class OrderNames {
  private static final Logger LOG = LoggerFactory.getLogger(OrderNames.class);
  private static final Pattern RUNNING = Pattern.compile("DISPATCHED|CREATING|READY");
  private static final int MARK_LENGTH = 8;

  private final String prefix;
  private final String ownMark;
  private final Pattern format;
  private final Duration patience;
  private final Clock clock;
  private final Set<String> announced = new HashSet<>();
  private final Map<String, Instant> stoppedSince = new HashMap<>();

  /** An order from another place counts as abandoned once it has been off for {@code patience}. */
  OrderNames(String owner, String place, Duration patience, Clock clock) {
    if (!owner.matches("[A-Za-z0-9]+")) {
      throw new IllegalArgumentException("An owner has only letters and digits, unlike " + owner);
    }
    this.prefix = "csgrid-" + owner + "-";
    this.ownMark =
        UUID.nameUUIDFromBytes(place.getBytes(UTF_8)).toString().substring(0, MARK_LENGTH);
    // Release 0.1.0 gave its orders no mark.
    this.format = Pattern.compile(prefix + "(?:([0-9a-f]{" + MARK_LENGTH + "})-)?(.+)");
    this.patience = patience;
    this.clock = clock;
  }

  String ownMark() {
    return ownMark;
  }

  String of(String machine, String mark) {
    return prefix + (mark.isEmpty() ? "" : mark + "-") + machine;
  }

  /**
   * The machines in a list of computes that this server may delete, each with its orders' name.
   *
   * @param filed the machines that it has a file for, wherever it was when it ordered them
   */
  synchronized Map<String, String> ours(List<OrderView> computes, Set<String> filed) {
    Map<String, Boolean> runs = new HashMap<>();
    // One name may have a failed order at one provider, and a running one at the next.
    computes.forEach(
        one -> runs.merge(one.name(), RUNNING.matcher(one.state()).matches(), Boolean::logicalOr));
    Map<String, String> ours = new HashMap<>();
    runs.forEach(
        (name, running) -> {
          Matcher parts = format.matcher(name);
          if (parts.matches() && StateFolder.isName(parts.group(2))) {
            String mark = parts.group(1);
            if (mark == null
                || mark.equals(ownMark)
                || filed.contains(parts.group(2))
                || isAbandoned(name, running)) {
              ours.put(parts.group(2), name);
            }
          }
        });
    return ours;
  }

  /** Forgets all orders but these, which are every tenant's. */
  synchronized void retain(Set<String> open) {
    announced.retainAll(open);
    stoppedSince.keySet().retainAll(open);
  }

  /** A VM with no server powers itself off, and one with a server is not left that way. */
  private boolean isAbandoned(String name, boolean running) {
    if (announced.add(name)) {
      LOG.warn(
          "Order {} comes from a server with another copy of this journal. It is left alone while"
              + " it runs, and deleted once it has been off for sga_orphan_timeout",
          name);
    }
    if (running) {
      stoppedSince.remove(name);
      return false;
    }
    Instant now = clock.instant();
    return !stoppedSince.computeIfAbsent(name, unused -> now).plus(patience).isAfter(now);
  }
}
