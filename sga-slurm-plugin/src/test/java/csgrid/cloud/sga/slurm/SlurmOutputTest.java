package csgrid.cloud.sga.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.sga.slurm.client.SbatchAnswer;
import csgrid.cloud.sga.slurm.job.JobOptions;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import csgrid.cloud.sga.slurm.site.SlurmFormats;
import csgrid.cloud.sga.slurm.tracking.PollResult;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading what Slurm's commands print. */
class SlurmOutputTest {
  @Test
  void anUnreadableRowFailsThePollInsteadOfLosingItsJob() {
    assertThatThrownBy(() -> new PollResult("now 5\nsga-me-a-1 RUNNING", "sga-me-", 5))
        .hasMessageContaining("sga-me-a-1 RUNNING");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          DEFERRED; sbatch: error: Batch job submission failed: Required partition not available (inactive or drain)
          DEFERRED; allocation failure: System submissions disabled
          DEFERRED; allocation failure: Resource temporarily unavailable
          DEFERRED; sbatch: error: Slurm job queue full, sleeping and retrying
          DEFERRED; sbatch: error: QOSMaxSubmitJobPerUserLimit
          REFUSED;  sbatch: fatal: --mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.
          REFUSED;  sbatch: error: Batch job submission failed: Invalid partition name specified
          REFUSED;  sbatch: unrecognized option '--bogus'
          UNKNOWN;  sbatch: fatal: Could not establish a configuration source
          UNKNOWN;  sbatch: error: Batch job submission failed: Socket timed out on send/recv operation
          UNKNOWN;  ""
          """)
  void aFailureOfSbatchIsToldByItsWords(SbatchAnswer.Kind kind, String said) {
    assertThat(SbatchAnswer.parse(said + "\n1\n").kind).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "1798588131.042917000, 1798588131042",
    "1798588131.N, 1798588131000",
    "1798588131042, 1798588131042",
    "1798588131042917000, 1798588131042"
  })
  void everyDateProgramGivesTheRightTime(String printed, long millis) {
    assertThat(SlurmFormats.instant(printed)).hasValue(millis);
  }

  @Test
  void aNodeInTwoPartitionsIsListedOnce() {
    NodeInventory inventory =
        new NodeInventory(
            List.of(
                "a|main*|1-02:00:00|mixed|2/6/0/8|1000|250|4.00|gpu,ib",
                "a|short|5:00|mixed|2/6/0/8|1000|250|4.00|gpu,ib",
                "b|main*|1-02:00:00|down*|0/0/8/8|1000|N/A|N/A|(null)"));

    assertThat(inventory.nodes())
        .extracting(node -> node.figures().loadPercent())
        .containsExactly(50.0, -1.0);
    assertThat(inventory.nodes().get(0).pools()).containsExactly("main", "short");
    assertThat(inventory.nodes().get(1).tags()).isEmpty();
    assertThat(inventory.timeLimit(inventory.defaultPartition())).isEqualTo(26 * 3_600_000L);
  }

  @Test
  void expandsListsOfNodes() {
    assertThat(SlurmFormats.hosts("a[08-10,12],b,r[1-2]n[3]"))
        .containsExactly("a08", "a09", "a10", "a12", "b", "r1n3", "r2n3");
  }

  @Test
  void aDiskIsAskedForOnlyWhereNodesDeclareOne() {
    NodeInventory inventory =
        new NodeInventory(
            List.of(
                "a|main*|5:00|idle|0/8/0/8|1000|250|0.00|(null)|0",
                "b|big|5:00|idle|0/8/0/8|1000|250|0.00|ib|9000"));
    ImmutableNeeds needs = ImmutableNeeds.builder().resources(ResourceVector.of(1, 0, 2)).build();
    JobOptions options = new JobOptions(Tasks.settings());

    assertThat(options.of(needs, inventory)).doesNotContain("--tmp=2G");
    assertThat(options.of(needs.withPool("big"), inventory)).contains("--tmp=2G");
  }
}
