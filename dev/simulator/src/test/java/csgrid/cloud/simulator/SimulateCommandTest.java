package csgrid.cloud.simulator;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.ImmutableMachineRecord;
import csgrid.cloud.core.model.MachineRecord;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

@Tag("slow")
class SimulateCommandTest {
  private static final String UNTIDY_LOG =
      "\uFEFF; A header\r\n\r\n"
          + "  2\t1500 -1 50 8 -1 -1 -1 -1 -1 1 7 1 -1 -1 -1 -1 -1\r\n"
          + "3 1200 -1 -1 1 -1 -1 -1 -1 -1 5 7 1 -1 -1 -1 -1 -1\r\n"
          + "=1,\" 1000 -1 100.5 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 ; first\r\n";

  @TempDir Path folder;

  @Test
  void theEventsGiveTheSameThreeFigures() throws Exception {
    Path events = folder.resolve("events.csv");

    Cli run = Cli.run("--json --scenario burst-stream-burst --events", events);

    List<String> lines = Files.readAllLines(events);
    assertThat(lines.get(0)).isEqualTo("time_s,event,command,node");
    assertThat(timesOf(lines, "finish")).hasSize(280).endsWith(run.figure("makespan_s"));
    assertThat(sum(lines, "delete") - sum(lines, "bill")).isEqualTo(run.figure("vm_seconds"));
    assertThat((sum(lines, "start") - sum(lines, "submit")) / 280)
        .isCloseTo(run.figure("mean_wait_s"), within(0.001));
  }

  @Test
  void comparesEveryPolicyAtTheAdministratorsPrices() throws Exception {
    Path config = write("sga.properties", "\uFEFFsga_pool_default_price = 36\nazure_location=y\n");
    Path chart = folder.resolve("chart.svg");

    Cli run = Cli.run("--scenario burst --config", config, "--chart", chart);

    assertThat(run.out())
        .contains("cost", "predictive fast", "compss", "azure-batch-model", "slurm-model")
        .as("ten machines, since a real SGA's default cap applies")
        .containsPattern("predictive balanced +340 .* 2,920 +10 +29.20");
    Document svg = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(chart.toFile());
    assertThat(svg.getElementsByTagName("g").getLength()).isEqualTo(9);
  }

  @Test
  void readsAnUntidyTracePlainOrZipped() throws Exception {
    Path plain = write("<&>.swf", UNTIDY_LOG);
    Path zipped = folder.resolve("zipped");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
      out.write(UNTIDY_LOG.getBytes(UTF_8));
    }
    Path events = folder.resolve("events.csv");
    Path chart = folder.resolve("chart.svg");

    Cli run = Cli.run("--json --trace", plain, "--events", events, "--chart", chart);

    assertThat(run.figure("work_s")).isEqualTo(150.5);
    assertThat(run.figure("makespan_s")).isEqualTo(500 + 120 + 52);
    assertThat(run.err()).contains("left out for lack of a submit time or a run time: 1");
    assertThat(Files.readAllLines(events)).contains("0,submit,\"'=1,\"\"\",");
    assertThat(Files.readString(chart)).contains("&lt;&amp;&gt;.swf");
    assertThat(Cli.run("--json --trace", zipped).out()).isEqualTo(run.out());

    Files.write(zipped, Arrays.copyOf(Files.readAllBytes(zipped), 40));
    assertThat(Cli.run("--json --trace", zipped).refusal()).contains("incomplete gzip");
  }

  @Test
  void readsWhatASpreadsheetAndNotepadSaved() throws Exception {
    String cells = "\"1\"\t\"0\"\t-1\t\"30\"\t1\r\n2\t0\t-1\t12\t\r\n";
    Path trace = Files.writeString(folder.resolve("trace.txt"), cells, UTF_16);
    String typed = "sga_policy=\"Eager\" \r\nSGA_MAX_MACHINES=1\r\n";
    Path config = Files.writeString(folder.resolve("config.txt"), typed, UTF_16);

    Cli run = Cli.run("--json --trace", trace, "--config", config);

    assertThat(run.figure("work_s")).isEqualTo(42);
    assertThat(run.out()).contains("\"eager\"");
    assertThat(run.err()).contains("line 2 has 4 fields");
    assertThat(Cli.run("--trace", trace, "--set", "sga_max_machine=1").err())
        .contains("Did you mean sga_max_machines?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 5 -1 soon 1|line 2: field 4, the run time, is not a number",
        "1 NaN -1 5 1|line 2: field 2",
        "1 5 -1 1e30 1|line 2: field 4, the run time, is over",
        "1,5,-1,9|line 2: a job has 18 fields",
        "1 5 -1 -1 1|has no job"
      })
  void namesWhatIsWrongWithATrace(String line, String message) throws Exception {
    Path trace = write("bad.swf", "; header\n" + line);

    assertThat(Cli.run("--json --trace", trace).refusal()).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--scenario rush|Choose one of single, burst, burst-small",
        "--scenario burst --policy best|Choose one of predictive",
        "--scenario burst --dial 2|sga_policy_dial: \"2\" is not cheap, balanced, fast",
        "--scenario burst --set sga_policy_factor=0|sga_policy_factor: must be at least",
        "--scenario burst --boot 10 --billed-after 20|billing must begin by the end of the boot",
        "--scenario burst --boot -1|--boot takes a number of seconds",
        "--scenario burst --trace x|mutually exclusive",
        "--trace absent.swf|absent.swf: no such file",
        "--journal absent.journal|absent.journal: no such file",
        "--trace .|is a folder",
        "--trace x --events x|would be overwritten",
        "--scenario single --set sga_pool_default_price=9 --set sga_max_spend_per_day=1|never start"
      })
  void refuses(String arguments, String message) {
    assertThat(Cli.run("--json", arguments).refusal()).contains(message);
  }

  @Test
  void countsCommandsThatTheSgaWouldRefuse() {
    Cli run = Cli.run("--json --scenario burst --set sga_max_queue=5");

    assertThat(run.figure("unfinished")).isEqualTo(15);
  }

  @Test
  void endsThoughAPoolKeepsAMinimum() {
    Cli run = Cli.run("--json --scenario single --set sga_pool_default_min=2");

    assertThat(run.figure("vm_seconds")).isEqualTo(2 * (222 - 40));
  }

  @Test
  void replaysAJournalThatIsInUseAndLeavesItAsItWas() throws Exception {
    Path file = folder.resolve("sga.journal");
    Path log = folder.resolve("sga.journal-wal");
    try (Journal journal = Journal.open(file)) {
      journal.save(
          List.of(
              SimulatedRecords.past(
                  Submission.of("done", 0, 58_000, "u", "p"), CloudModel.DISSERTATION),
              SimulatedRecords.queued(Submission.of("waits", 0, 0, "u", "p"), Timeline.ORIGIN)),
          List.of(
              ImmutableMachineRecord.builder()
                  .name("m")
                  .state(MachineRecord.State.READY)
                  .requestedAt(1000)
                  .readyAt(31_000L)
                  .build()));
      byte[] main = Files.readAllBytes(file);
      byte[] logged = Files.readAllBytes(log);

      Cli run = Cli.run("--json --journal", file);

      assertThat(run.figure("makespan_s")).isEqualTo(30 + 60);
      assertThat(run.err()).contains("have not run to an end: 1");
      assertThat(file).hasBinaryContent(main);
      assertThat(log).hasBinaryContent(logged);
      assertThat(folder.toFile().list()).hasSize(2);
    }
    assertThat(Cli.run("--json --journal", file).figure("commands")).isEqualTo(1);
  }

  @Test
  void namesAFileThatIsNoJournal() throws Exception {
    Path file =
        write("notes.txt", "These are not the pages of a database, however many there are.");

    assertThat(Cli.run("--json --journal", file).refusal()).contains(file + " is damaged");
  }

  private Path write(String name, String text) throws Exception {
    return Files.writeString(folder.resolve(name), text);
  }

  private static double[] timesOf(List<String> lines, String event) {
    return lines.stream()
        .map(line -> line.split(",", -1))
        .filter(cells -> cells[1].equals(event))
        .mapToDouble(cells -> Double.parseDouble(cells[0]))
        .toArray();
  }

  private static double sum(List<String> lines, String event) {
    return Arrays.stream(timesOf(lines, event)).sum();
  }
}
