package csgrid.cloud.mock;

import csgrid.cloud.mock.corba.Unreachable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sgaidl.COMMAND_EXEC_HOST;
import sgaidl.COMMAND_STATE;
import sgaidl.Pair;
import sgaidl.RunningCommandInfo;
import sgaidl.SGACommandOperations;

/** Polls one command's {@code getRunningCommandInfo} and checks each answer against the last. */
final class ProgressWatch {
  private static final Pattern STATES = Pattern.compile("WAITING|RUNNING|SLEEPING|FINISHED");

  private final String source;
  private final Violations violations;
  private volatile @Nullable SGACommandOperations handle;
  private volatile Map<String, String> latest = Collections.emptyMap();

  ProgressWatch(String commandId, Violations violations) {
    this.source = "getRunningCommandInfo of " + commandId;
    this.violations = violations;
  }

  void follow(@Nullable SGACommandOperations newHandle) {
    handle = newHandle;
  }

  @Nullable SGACommandOperations handle() {
    return handle;
  }

  Map<String, String> latest() {
    return latest;
  }

  /** A restarted SGA may know less than the one before, so it is not held to earlier answers. */
  synchronized void reset() {
    handle = null;
    latest = Collections.emptyMap();
  }

  // Synchronized so that answers are compared in the order they were given.
  synchronized Map<String, String> poll() {
    SGACommandOperations polled = handle;
    if (polled == null) {
      return latest;
    }
    try {
      read(polled.getRunningCommandInfo());
    } catch (Unreachable e) {
      return latest;
    } catch (RuntimeException e) {
      violations.add(Rule.COMMAND_STATE, source + " threw " + e);
    }
    return latest;
  }

  private void read(@Nullable RunningCommandInfo info) {
    if (info == null || info.processData == null || info.processData.length == 0) {
      violations.add(Rule.COMMAND_STATE, source + " gave no processData");
      return;
    }
    Dictionaries.read(info.executionData, "executionData from " + source, violations);
    List<Map<String, String>> processes = new ArrayList<>();
    for (Pair[] process : info.processData) {
      processes.add(Dictionaries.read(process, "processData from " + source, violations));
    }
    Map<String, String> now = processes.get(0);
    if (!STATES.matcher(state(now)).matches()) {
      violations.add(Rule.COMMAND_STATE, source + " gave the state '" + state(now) + "'");
    } else if (wentBack(latest, now)) {
      violations.add(
          Rule.COMMAND_STATE, source + " went from " + state(latest) + " back to " + state(now));
    }
    latest = Collections.unmodifiableMap(now);
  }

  /** Waiting again is allowed only on leaving a node, which is how a retry looks. */
  private static boolean wentBack(Map<String, String> before, Map<String, String> now) {
    switch (state(before)) {
      case "FINISHED":
        return !state(now).equals("FINISHED");
      case "RUNNING":
      case "SLEEPING":
        return state(now).equals("WAITING")
            && Objects.equals(
                before.get(COMMAND_EXEC_HOST.value), now.get(COMMAND_EXEC_HOST.value));
      default:
        return false;
    }
  }

  private static String state(Map<String, String> process) {
    return process.getOrDefault(COMMAND_STATE.value, "");
  }
}
