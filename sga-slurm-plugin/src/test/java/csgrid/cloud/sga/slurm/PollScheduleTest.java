package csgrid.cloud.sga.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.sga.slurm.site.SiteConfig;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PollScheduleTest {
  private long now;

  @Test
  void pollsGrowRareWhileNothingHappensAndComeAtOnceAfterNews() {
    PollSchedule schedule = new PollSchedule(5_000, 3_600_000, new SiteConfig(""), () -> now);
    List<Long> polls = new ArrayList<>();
    for (now = 0; now <= 20_000; now += 100) {
      if (schedule.isPollDue(true)) {
        schedule.pollBegins(1, false);
        polls.add(now);
      }
    }
    assertThat(polls).containsExactly(0L, 1_000L, 2_000L, 4_000L, 8_000L, 13_000L, 18_000L);
    assertThat(schedule.isPollDue(true)).isFalse();

    schedule.pollSoon();
    assertThat(schedule.isPollDue(true)).isTrue();
  }
}
