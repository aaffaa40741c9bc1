package csgrid.cloud.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.server.http.RequestAllowance.Cost;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RequestAllowanceTest {
  private final AtomicLong nanos = new AtomicLong();
  private final RequestAllowance allowance = new RequestAllowance(nanos::get);

  @Test
  void aBurstIsAllowedAndThenOnlyTheRate() throws Exception {
    for (int call = 0; call < 10; call++) {
      allowance.admit(2L, Cost.LITTLE).run();
    }
    assertThatThrownBy(() -> allowance.admit(2L, Cost.LITTLE))
        .hasMessageContaining("2 requests a second");

    nanos.addAndGet(Duration.ofMillis(500).toNanos());
    allowance.admit(2L, Cost.LITTLE).run();
    assertThatThrownBy(() -> allowance.admit(2L, Cost.LITTLE))
        .hasMessageContaining("--max-requests");
    allowance.admit(null, Cost.LITTLE).run();
  }

  @Test
  void aThirdSearchWaitsWhileSmallCallsPass() throws Exception {
    Runnable first = allowance.admit(null, Cost.SEARCH);
    allowance.admit(null, Cost.SEARCH);
    FutureTask<Runnable> third = new FutureTask<>(() -> allowance.admit(null, Cost.SEARCH));
    Thread caller = new Thread(third);
    caller.start();
    await().until(() -> caller.getState() == Thread.State.WAITING);

    allowance.admit(null, Cost.LITTLE).run();
    assertThat(third).isNotDone();
    first.run();
    third.get().run();
  }

  @Test
  void callsThatWaitCannotTakeEveryThread() throws Exception {
    Runnable last = () -> {};
    for (int call = 0; call < RequestAllowance.MOST_AT_ONCE; call++) {
      last = allowance.admit(1_000L, Cost.LITTLE);
    }
    assertThatThrownBy(() -> allowance.admit(1_000L, Cost.LITTLE))
        .hasMessageContaining("under way");

    last.run();
    allowance.admit(1_000L, Cost.MEMORY).run();
  }
}
