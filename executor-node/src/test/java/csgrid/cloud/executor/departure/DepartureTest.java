package csgrid.cloud.executor.departure;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.protocol.channel.OwnMachine;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DepartureTest {
  private final FakeMachine machine = new FakeMachine();
  private long second;
  private boolean busy;
  private int announcements;
  private final List<Long> pulses = new ArrayList<>();
  private final Departure departure = departure(machine);

  @Test
  void ordersAndWorkEachKeepTheMachine() {
    pass(99);
    departure.heardOrder();
    pass(99);
    busy = true;
    pass(1000);
    busy = false;
    pass(99);
    assertThat(departure.reason()).isNull();
    assertThat(machine.deletions).isEmpty();

    pass(1);

    assertThat(departure.reason()).contains("no word from the SGA for 100 s");
    assertThat(announcements).isEqualTo(1);
    assertThat(machine.deletions).hasSize(1);
  }

  @Test
  void onlyWorkOrWordFromTheSgaGivesAPulse() {
    pass(50);
    departure.heardOrder();
    pass(2);
    departure.heardOrder();
    pass(48);
    busy = true;
    pass(21);
    busy = false;
    pass(500);

    assertThat(pulses).containsExactly(51L, 61L, 101L, 111L, 121L);
  }

  @Test
  void aShortTimeoutLeavesANewNodeTimeToConnect() {
    Departure hasty =
        new Departure(
            machine,
            Duration.ofSeconds(2),
            () -> false,
            () -> {},
            () -> {},
            () -> Duration.ofSeconds(second).toNanos());
    hasty.awaitFirstWord();

    second = 14;
    hasty.checkIdleness();
    assertThat(hasty.reason()).isNull();

    second = 15;
    hasty.checkIdleness();
    assertThat(hasty.reason()).contains("no word from the SGA");
  }

  @Test
  void repeatsTheDeletionEverMoreSlowlyEvenIfTheSgaReturns() {
    machine.failing = true;
    pass(100);
    departure.heardOrder();
    pass(183);

    assertThat(machine.deletions)
        .containsExactly(100L, 101L, 103L, 107L, 115L, 131L, 163L, 223L, 283L);
  }

  @Test
  void repeatsADeletionThatWasAcceptedAndDidNotHappen() {
    pass(200);

    assertThat(machine.deletions).containsExactly(100L, 160L);
  }

  @Test
  void aMachineThatCannotDeleteItselfKeepsTakingWork() {
    Departure stuck = departure(OwnMachine.UNMANAGED);
    second = 1000;

    stuck.checkIdleness();

    assertThat(stuck.reason()).isNull();
  }

  @Test
  void announcesAnEvictionOnceAndLeavesTheBusyMachineToTheCloud() {
    busy = true;
    machine.failing = true;
    pass(2);
    assertThat(departure.reason()).isNull();

    machine.failing = false;
    machine.notice = Optional.of("Evicted");
    pass(200);

    assertThat(departure.reason()).isEqualTo("Evicted");
    assertThat(announcements).isEqualTo(1);
    assertThat(machine.deletions).isEmpty();
  }

  private Departure departure(OwnMachine own) {
    return new Departure(
        own,
        Duration.ofSeconds(100),
        () -> busy,
        () -> announcements++,
        () -> pulses.add(second),
        () -> Duration.ofSeconds(second).toNanos());
  }

  private void pass(int seconds) {
    for (int i = 0; i < seconds; i++) {
      second++;
      departure.checkIdleness();
      departure.checkNotices();
    }
  }

  private final class FakeMachine implements OwnMachine {
    final List<Long> deletions = new ArrayList<>();
    Optional<String> notice = Optional.empty();
    boolean failing;

    @Override
    public Optional<String> whyUndeletable() {
      return Optional.empty();
    }

    @Override
    public void delete() throws IOException {
      deletions.add(second);
      failIfTold();
    }

    @Override
    public Optional<String> evictionNotice() throws IOException {
      failIfTold();
      return notice;
    }

    private void failIfTold() throws IOException {
      if (failing) {
        throw new IOException("unreachable");
      }
    }
  }
}
