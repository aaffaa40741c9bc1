package csgrid.cloud.server.users;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.Threads;
import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.api.ServiceException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds up each user's cost over all SGAs, and keeps telling the SGAs what each may start. */
final class Budgets implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Budgets.class);
  private static final long PERIOD_MILLIS = 2_000;
  private static final Duration FRESH = Duration.ofSeconds(1);

  private final UserFile users;
  private final Supplier<List<Backend>> backends;
  private final UserWork work;
  private final Clock clock;
  private final Threads thread = new Threads("budgets", 1);
  private final Overruns overruns;
  private volatile Spending spending = new Spending(Map.of(), Map.of());
  private volatile Instant measured = Instant.MIN;
  private boolean limiting;
  private boolean watching;

  /** What the limits need of a user's commands. */
  interface UserWork {
    /** Why no more of them may start for want of room, if that is so. */
    Optional<String> lackOfRoom(User user) throws ServiceException;

    void cancelRunning(String user, String reason) throws ServiceException;
  }

  /** Each user's cost since the start of the day and of the month. */
  record Spending(Map<String, Double> today, Map<String, Double> month) {
    double today(String user) {
      return today.getOrDefault(user, 0.0);
    }

    double month(String user) {
      return month.getOrDefault(user, 0.0);
    }

    /** The month's comes first. */
    List<Budget> budgetsOf(User user) {
      String name = user.name();
      Double monthly = user.limits().monthlyBudget();
      Double daily = user.limits().dailyBudget();
      return Stream.concat(
              Stream.ofNullable(monthly).map(most -> new Budget(name, false, most, month(name))),
              Stream.ofNullable(daily).map(most -> new Budget(name, true, most, today(name))))
          .toList();
    }

    /** Of two budgets, the one with less left decides. */
    Optional<Allowance> allowanceOf(User user) {
      return budgetsOf(user).stream()
          .map(Budget::allowance)
          .min(Comparator.comparingDouble(Allowance::left));
    }
  }

  Budgets(
      UserFile users,
      Supplier<List<Backend>> backends,
      UserWork work,
      Overruns overruns,
      Clock clock) {
    this.work = work;
    this.overruns = overruns;
    this.users = users;
    this.backends = backends;
    this.clock = clock;
  }

  /** Call it before the back ends start, so that a restart lets no held command through. */
  void start() throws IOException, ServiceException {
    enforce();
    thread.repeat(
        () -> PERIOD_MILLIS,
        () -> {
          try {
            enforce();
          } catch (IOException | ServiceException e) {
            LOG.warn("The budgets could not be worked out: {}", e.getMessage());
          }
        });
  }

  synchronized void watchOverruns() {
    watching = true;
  }

  /** Applies the users' limits as they are now. */
  synchronized void enforce() throws IOException, ServiceException {
    List<User> all = users.all();
    Spending spent =
        all.stream().anyMatch(user -> user.limits().hasBudget()) ? measure() : spending;
    Map<String, Allowance> allowances = new HashMap<>();
    for (User user : all) {
      work.lackOfRoom(user)
          .map(reason -> Allowance.of(0, reason))
          .or(() -> spent.allowanceOf(user))
          .ifPresent(allowance -> allowances.put(user.name(), allowance));
    }
    if (limiting || !allowances.isEmpty()) {
      backends.get().forEach(backend -> backend.limitSpending(allowances));
    }
    limiting = !allowances.isEmpty();
    for (Budget budget : all.stream().flatMap(user -> spent.budgetsOf(user).stream()).toList()) {
      if (watching && overruns.isTooFarPast(budget, clock.instant())) {
        work.cancelRunning(budget.user(), "they ran on too far past the " + budget.title());
      }
    }
  }

  /** As of the last round, which is kept up while anyone has a budget. It waits for nothing. */
  Spending recent() {
    return spending;
  }

  /** Each remote submission asks for it, so one answer of the SGAs serves for a moment. */
  Spending current() throws IOException {
    return measured.plus(FRESH).isAfter(clock.instant()) ? spending : measure();
  }

  @Override
  public void close() {
    thread.end();
  }

  private Spending measure() throws IOException {
    LocalDate today = LocalDate.now(clock.withZone(ZoneOffset.UTC));
    Spending now = new Spending(since(today), since(today.withDayOfMonth(1)));
    spending = now;
    measured = clock.instant();
    return now;
  }

  private Map<String, Double> since(LocalDate day) throws IOException {
    Map<String, Double> sums = new HashMap<>();
    for (Backend backend : backends.get()) {
      backend.spentSince(day).forEach((user, cost) -> sums.merge(user, cost, Double::sum));
    }
    return sums;
  }
}
