package csgrid.cloud.core.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FaultSimulationTest {
  @Test
  void everyInvariantHoldsThroughEveryStorm() throws Exception {
    Long replayed = Long.getLong("faults.seed");
    if (replayed == null) {
      assertThat(FaultSimulation.firstFailure(0, Long.getLong("faults.seeds", 1000))).isEmpty();
      return;
    }
    FaultSimulation simulation = new FaultSimulation(replayed);
    List<String> trace = simulation.weather.trace();
    try {
      simulation.run();
    } finally {
      trace.forEach(System.out::println);
    }
  }

  /** In this seed a command is placed during a call to suspend it, which is refused. */
  @Test
  void aRefusedActionStopsNothing() {
    assertThat(FaultSimulation.firstFailure(13_751, 1)).isEmpty();
  }

  @Test
  void aSeedReplaysExactly() throws Exception {
    assertThat(traceOf(7)).hasSizeGreaterThan(20).isEqualTo(traceOf(7)).isNotEqualTo(traceOf(8));
  }

  private static List<String> traceOf(long seed) throws Exception {
    FaultSimulation simulation = new FaultSimulation(seed);
    List<String> trace = simulation.weather.trace();
    simulation.run();
    return trace;
  }
}
