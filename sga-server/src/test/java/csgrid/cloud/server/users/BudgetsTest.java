package csgrid.cloud.server.users;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.ForwardingBackend;
import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.client.ServerFolder;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BudgetsTest {

  @TempDir Path folder;

  private final Work work = new Work();

  private static final class Work implements Budgets.UserWork {
    final Set<String> full = new HashSet<>();
    final List<String> cancelled = new ArrayList<>();

    @Override
    public Optional<String> lackOfRoom(User user) {
      return Optional.of("No room").filter(reason -> full.contains(user.name()));
    }

    @Override
    public void cancelRunning(String user, String reason) {
      cancelled.add(user + ": " + reason);
    }
  }

  /** A back end on which ana has spent 1 today and 4 this month. */
  private static final class Metered extends ForwardingBackend {
    Map<String, Allowance> allowances = Map.of();
    double more;

    Metered() {
      super(null);
    }

    @Override
    public Map<String, Double> spentSince(LocalDate day) {
      return Map.of("ana", more + (day.getDayOfMonth() == 1 ? 4.0 : 1.0));
    }

    @Override
    public void limitSpending(Map<String, Allowance> byUser) {
      allowances = byUser;
    }
  }

  @Test
  void eachSgaIsToldWhatIsLeftAfterAllOfThem() throws Exception {
    ServerFolder server = new ServerFolder(folder);
    UserService users = UserAdministration.offline(server);
    users.add(new NewUser("ana", budget(5.0, 100.0)));
    users.add(new NewUser("bo", UserChange.NONE));
    Metered one = new Metered();
    Metered other = new Metered();
    Clock clock = Clock.fixed(Instant.parse("2027-03-09T23:30:00Z"), ZoneOffset.ofHours(9));
    try (Budgets budgets =
        new Budgets(
            new UserFile(server), () -> List.of(one, other), work, new Overruns(server), clock)) {
      budgets.enforce();
      assertThat(other.allowances).containsOnlyKeys("ana").isEqualTo(one.allowances);
      assertThat(one.allowances.get("ana").left()).isEqualTo(3);

      users.change("ana", budget(2.0, 7.5));
      budgets.enforce();
      assertThat(one.allowances.get("ana").left()).isZero();
      assertThat(one.allowances.get("ana").whyWaiting())
          .startsWith("The monthly budget of 7.50 for ana is spent");

      users.change("ana", budget(null, null));
      budgets.enforce();
      assertThat(one.allowances).isEmpty();

      work.full.add("bo");
      budgets.enforce();
      assertThat(one.allowances).isEqualTo(Map.of("bo", Allowance.of(0, "No room")));
    }
  }

  @Test
  void commandsThatRunOnAreCancelledOnlyWellPastTheBudget() throws Exception {
    ServerFolder server = new ServerFolder(folder);
    UserAdministration.offline(server).add(new NewUser("ana", budget(10.0, null)));
    Metered sga = new Metered();
    AtomicReference<Instant> now = new AtomicReference<>();
    InstantSource clock = now::get;
    try (Budgets budgets =
        new Budgets(
            new UserFile(server),
            () -> List.of(sga),
            work,
            new Overruns(server),
            clock.withZone(ZoneOffset.UTC))) {
      // Until it has started, an SGA does not tell what its running commands have cost.
      now.set(Instant.parse("2027-03-09T00:00:00Z"));
      budgets.enforce();
      sga.more = 50;
      budgets.watchOverruns();
      // A command that costs 9 a day is never stopped, though its whole cost is counted each day.
      for (int hour = 0; hour < 72; hour++) {
        now.set(Instant.parse("2027-03-09T00:00:00Z").plus(Duration.ofHours(hour)));
        sga.more += 9.0 / 24;
        budgets.enforce();
      }
      assertThat(work.cancelled).isEmpty();

      sga.more += 5;
      budgets.enforce();
      assertThat(work.cancelled)
          .containsExactly("ana: they ran on too far past the daily budget of 10.00 for ana");
    }
  }

  @Test
  void aCommandThatCostsMoreThanASmallBudgetGetsOneHourThroughRestarts() throws Exception {
    ServerFolder server = new ServerFolder(folder);
    server.prepare();
    Instant start = Instant.parse("2027-03-09T08:00:00Z");
    new Overruns(server).isTooFarPast(new Budget("ana", true, 1, 0), start);
    Budget passed = new Budget("ana", true, 1, 50);

    for (int minute : List.of(1, 60, 62)) {
      assertThat(new Overruns(server).isTooFarPast(passed, start.plus(Duration.ofMinutes(minute))))
          .isEqualTo(minute == 62);
    }
  }

  private static UserChange budget(Double daily, Double monthly) {
    return new UserChange(null, null, null, new Limits(daily, monthly, null, null, null), false);
  }
}
