package csgrid.cloud.mock;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Collects breaches from any thread. One that a poll finds again is kept once. */
final class Violations {
  private final Map<String, Violation> found = new LinkedHashMap<>();
  private final Consumer<Violation> listener;

  Violations(Consumer<Violation> listener) {
    this.listener = listener;
  }

  synchronized void add(Rule rule, String detail) {
    Violation violation = new Violation(rule, detail);
    if (found.putIfAbsent(violation.toString(), violation) == null) {
      listener.accept(violation);
    }
  }

  synchronized List<Violation> list() {
    return new ArrayList<>(found.values());
  }

  synchronized List<Violation> drain() {
    List<Violation> drained = list();
    found.clear();
    return drained;
  }
}
