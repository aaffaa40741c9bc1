package csgrid.cloud.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.bench.soak.ExecutorLogs.Run;
import csgrid.cloud.bench.soak.HostProcess.Ended;
import csgrid.cloud.bench.soak.HostProcess.Footprint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that each of the soak's checks can fail. */
class SoakChecksTest {
  private static final Run FIRST = new Run("vm", "attempt", "id");

  private final Job job = new Job(4, 0);
  private final Audit audit = new Audit();
  @TempDir Path folder;
  private HostProcess host;

  @BeforeEach
  void runOnce() throws Exception {
    host = new HostProcess(folder, folder, new Properties());
    job.writeInput(host.project(job.project()));
    runScript();
    Files.writeString(folder.resolve("sga-result.json"), "{\"exit_code\":0,\"attempts\":1}");
    audit.prepared("id", job);
  }

  @Test
  void passesOneRunAndCatchesTheFilesOfASecond() throws Exception {
    end("COMPLETED");
    assertThat(audit.check(host, List.of(FIRST))).isEmpty();

    runScript();

    assertThat(audit.check(host, List.of(FIRST))).singleElement().asString().contains("but left");
  }

  @Test
  void catchesACommandThatNeverEnded() throws Exception {
    assertThat(audit.check(host, List.of(FIRST))).containsExactly("id never ended");
  }

  @Test
  void catchesALossAndASecondOutcome() throws Exception {
    end("COMPLETED");
    end("LOST");

    assertThat(audit.check(host, List.of(FIRST)))
        .containsExactly("id was COMPLETED and then LOST", "id ended as LOST");
  }

  @Test
  void catchesAnAttemptThatRanTwice() throws Exception {
    end("COMPLETED");

    assertThat(audit.check(host, List.of(FIRST, FIRST)))
        .containsExactly("id ran 2 times in 1 attempts", "Attempt attempt ran 2 times");
  }

  @Test
  void allowsAWarmUpButNoLaterGrowth() {
    assertThat(judge(step -> new Footprint(Math.min(step, 5) * 1_000_000L, Map.of("pool", 60L))))
        .isEmpty();
    assertThat(judge(step -> new Footprint(step * 200_000L, Map.of("pool", 60L + step))))
        .hasSize(2);
    assertThat(new Flatness().problems()).isNotEmpty();
  }

  private static List<String> judge(IntFunction<Footprint> samples) {
    Flatness flatness = new Flatness();
    while (flatness.size() < Flatness.SAMPLES) {
      flatness.add(samples.apply(flatness.size()));
      if (flatness.awaitsFirstRest()) {
        flatness.addAtRest(samples.apply(flatness.size()));
      }
    }
    flatness.addAtRest(samples.apply(flatness.size()));
    return flatness.problems();
  }

  private void end(String outcome) {
    audit.ended(new Ended("id", outcome, 1, folder.toString()));
  }

  private void runScript() throws Exception {
    Process shell =
        new ProcessBuilder("/bin/sh", "-c", job.script())
            .directory(host.project(job.project()).toFile())
            .redirectOutput(folder.resolve("sga-stdout.log").toFile())
            .start();
    assertThat(shell.waitFor()).isZero();
  }
}
