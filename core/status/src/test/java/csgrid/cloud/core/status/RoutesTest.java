package csgrid.cloud.core.status;

import static csgrid.cloud.core.status.Records.attempt;
import static csgrid.cloud.core.status.Records.finished;
import static csgrid.cloud.core.status.Records.machine;
import static csgrid.cloud.core.status.Records.queued;
import static csgrid.cloud.core.status.Records.running;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableAttempt;
import csgrid.cloud.core.status.chart.JoinedTimeline;
import csgrid.cloud.files.Json;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.Checkout;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutesTest extends PageFixture {
  @TempDir Path folder;

  @Test
  void theStatusSaysWhatRunsAndWhyTheRestWaits() throws Exception {
    fill();

    JsonNode status = json("status");

    assertThat(status.path("commands").findValuesAsText("id"))
        .containsExactly("run", "big", "q1", "q2");
    assertThat(status.at("/commands/0/node").asText()).isEqualTo("m");
    assertThat(status.at("/commands/1/wait_reason").asText()).isEqualTo("Nothing fits");
    assertThat(status.path("wait_reasons").findValuesAsText("reason"))
        .containsExactly("All are busy", "Nothing fits");
    assertThat(status.at("/wait_reasons/0/commands").asInt()).isEqualTo(2);
    assertThat(status.at("/machines/0/commands")).hasToString("[\"run\"]");
    assertThat(status.at("/recent/0/exit_code").asInt()).isEqualTo(3);
    assertThat(status.path("spent_today").asDouble()).isEqualTo(1.5);

    JsonNode part = json("status?q=BOB&offset=1&limit=1");
    assertThat(part.path("commands").findValuesAsText("id")).containsExactly("q2");
    assertThat(part.path("commands_total").asInt()).isEqualTo(2);
    assertThat(part.path("waiting").asInt()).isEqualTo(3);
  }

  @Test
  void anyPastCommandIsFoundBehindManyLaterOnes() throws Exception {
    Attempt gang = attempt("m1", 1, 2, 3).withPlacements("m1", "m2", "m3");
    backend.show(finished("Old_ç", "zoë", 1, gang));
    List<CommandRecord> later = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      later.add(finished("c" + i, "ann", 1, attempt("m1", 3, 4, 0)));
    }
    backend.show(later, "");
    backend.show(List.of(queued("q", "ann", 1)), "All are busy");

    for (String query : List.of("state=failed", "user=zo%C3%AB", "machine=m3", "q=old_%C3%87")) {
      assertThat(json("commands?" + query).path("commands").findValuesAsText("id"))
          .as(query)
          .containsExactly("Old_ç");
    }
    assertThat(json("commands?program=other").path("commands")).isEmpty();
    assertThat(json("commands?state=open").at("/commands/0/wait_reason").asText())
        .isEqualTo("All are busy");
    JsonNode first = json("commands?limit=301");
    assertThat(first.at("/commands/0/wait_reason").asText()).isEqualTo("All are busy");
    JsonNode rest = json("commands?cursor=" + first.path("next"));
    assertThat(rest.at("/commands/0/history/0/machines")).hasSize(3);
    assertThat(rest.path("commands")).hasSize(1);
    assertThat(rest.path("next").isNull()).isTrue();
  }

  @Test
  void theChartRemembersCommandsThatWereCancelledInTheQueue() throws Exception {
    backend.show(
        finished("c", "ann", 1)
            .withVerdict(ImmutableOutcome.builder().reason(Outcome.Reason.TERMINATED).build())
            .withEndedAt(Records.at(10)));
    restart(Map.of());

    await().until(() -> json("timeline?span=hours").at("/waiting/304").asInt() == 1);
    assertThat(json("timeline?span=hours").at("/waiting/314").asInt()).isZero();
    assertThat(json("commands?state=cancelled").at("/commands/0/result").asText())
        .isEqualTo("cancelled");
  }

  @Test
  void aCommandThatWaitsOnItsMachineDoesNotCountAsRunning() throws Exception {
    backend.show(
        running("c", "ann", attempt("m", 1).withStartedAt(null).withSentAhead(true))
            .withPhase(CommandPhase.ASSIGNED));

    assertThat(json("status").path("waiting").asInt()).isOne();
    assertThat(json("status").path("active").asInt()).isZero();
  }

  @Test
  void metricsFollowCommandsToTheirEnd() throws Exception {
    fill();
    assertThat(get("metrics").body().lines())
        .contains(
            "# TYPE sga_commands gauge",
            "sga_commands{phase=\"queued\"} 3",
            "sga_commands{phase=\"running\"} 1",
            "sga_commands_ended_total{result=\"failed\"} 1",
            "sga_machines{pool=\"small\",phase=\"ready\"} 1",
            "sga_oldest_queued_seconds 3600.0",
            "sga_hourly_rate 0.25");

    backend.show(finished("run", "ann", 1, attempt("m", 50, 55, 0)));

    assertThat(get("metrics").body().lines())
        .contains(
            "sga_commands{phase=\"running\"} 0",
            "sga_commands_ended_total{result=\"succeeded\"} 1");
  }

  @Test
  void histogramsCountEachFirstStartAndEachBootOnce() throws Exception {
    backend.show(queued("c", "ann", 1));
    backend.show(running("c", "ann", attempt("m", 4)));
    backend.show(running("c", "ann", attempt("m", 4, 5, 1), attempt("m", 50)));
    journal.save(List.of(), List.of(machine("earlier", 1, 0), machine("m", 1, 54)));
    get("metrics");
    journal.save(List.of(), List.of(machine("m", 1, 54, 60)));

    assertThat(get("metrics").body().lines())
        .contains(
            "sga_wait_seconds_bucket{le=\"120\"} 0",
            "sga_wait_seconds_bucket{le=\"300\"} 1",
            "sga_wait_seconds_sum 241.0",
            "sga_boot_seconds_bucket{le=\"+Inf\"} 1",
            "sga_boot_seconds_sum 360.0");
  }

  @Test
  void severalSgasGiveOneChartAndOnePageOfMetrics() throws Exception {
    fill();
    String metrics = page.read("metrics", Map.of());
    await().until(() -> json("timeline").at("/waiting/359").asInt() == 3);
    String timeline = page.read("timeline", Map.of());

    assertThat(JoinedMetrics.of(new TreeMap<>(Map.of("a", metrics, "b\"", metrics))))
        .containsOnlyOnce("# TYPE sga_commands gauge")
        .contains(
            "sga_commands{sga=\"a\",phase=\"queued\"} 3\n",
            "sga_hourly_rate{sga=\"a\"} 0.25\nsga_hourly_rate{sga=\"b\\\"\"} 0.25\n");
    JsonNode sum = Json.MAPPER.readTree(JoinedTimeline.of(List.of(timeline, timeline)));
    assertThat(sum.at("/waiting/359").asInt()).isEqualTo(6);
  }

  @Test
  void aRestartKeepsTheLinkTheChartAndThePast() throws Exception {
    fill();
    String link = page.link();
    restart(Map.of());

    assertThat(page.link()).isEqualTo(link);
    assertThat(json("status").at("/recent/0/id").asText()).isEqualTo("done");
    // The last of 360 steps of a minute is minute 60.
    await().until(() -> json("timeline?span=hours").at("/machines/299").asInt() == 1);
    JsonNode timeline = json("timeline?span=hours");
    List<Integer> steps = List.of(298, 304, 314, 324, 354);
    assertThat(steps)
        .map(step -> timeline.at("/waiting/" + step).asInt())
        .containsExactly(0, 5, 4, 4, 3);
    assertThat(steps)
        .map(step -> timeline.at("/active/" + step).asInt())
        .containsExactly(0, 0, 1, 0, 1);
  }

  @Test
  void aPastCommandHasThePhasesOfEachAttempt() throws Exception {
    String id = "a&b=c +%ç/<i>";
    Attempt second =
        attempt("m2", 20, 30, 0)
            .withOutcome(ImmutableOutcome.copyOf(Samples.exited(0)).withReturnMillis(2000));
    backend.show(
        finished("x", "ann", 1, attempt("m1", 5, 9, 0).withOutcome(Samples.nodeFault()), second)
            .withTask(ImmutableTask.copyOf(Samples.task("x")).withCommandId(id)));

    JsonNode command = json("command?id=" + URLEncoder.encode(id, UTF_8));

    assertThat(command.path("phases").findValuesAsText("phase"))
        .containsExactly(
            "queued", "fetching", "running", "queued", "fetching", "running", "returning");
    assertThat(command.at("/phases/3/from").asText()).isEqualTo("2026-03-02T00:09:00Z");
    assertThat(command.at("/phases/5/to").asText()).isEqualTo("2026-03-02T00:29:58Z");
    assertThat(command.at("/history/0/detail").asText()).isEqualTo("disk full");
    assertThat(command.at("/outcome/reason").asText()).isEqualTo("exited");
  }

  @Test
  void aLogIsFollowedThroughARetryToItsEnd() throws Exception {
    backend.show(queued("c", "ann", 1));
    assertThat(log("")).isEqualTo("attempt 0, next 0, open: ");

    ImmutableAttempt first = attempt("m1", 1);
    backend.show(running("c", "ann", first));
    ship(first, "first try");
    assertThat(log("")).isEqualTo("attempt 1, next 9, open: first try");
    assertThat(log("&offset=6")).isEqualTo("attempt 1, next 9, open: try");
    assertThat(log("&stream=stderr")).isEqualTo("attempt 1, next 0, open: ");

    Attempt lost = first.withOutcome(Samples.nodeFault());
    Attempt second = attempt("m2", 5, 9, 0);
    backend.show(running("c", "ann", lost, attempt("m2", 5)));
    ship(second, "again");
    assertThat(log("")).isEqualTo("attempt 2, next 5, open: again");
    assertThat(log("&attempt=1")).isEqualTo("attempt 1, next 9, complete: first try");

    Task task = Samples.task("c");
    Checkout checkout =
        store.checkout(
            task.snapshot(),
            task.sandbox(),
            folder.resolve("box"),
            folder.resolve("box"),
            (hash, fetch) -> fetch.get());
    Files.writeString(
        Files.createDirectories(folder.resolve("box/.cmds/logs")).resolve("sga-stdout.log"),
        "again, to the end");
    store.saveResult(second.key(), new byte[0], checkout.storeChanges());
    backend.show(finished("c", "ann", 1, lost, second));
    assertThat(log("&offset=5")).isEqualTo("attempt 2, next 17, complete: , to the end");
    assertThat(log("&offset=-3")).isEqualTo("attempt 2, next 17, complete: end");
  }

  @Test
  void aWrongRequestIsToldTheFix() throws Exception {
    backend.show(queued("c", "ann", 1));
    Map<String, String> answers =
        Map.of(
            "command", "400 id: missing",
            "command?id=d", "404 This SGA knows no command",
            "log?id=c&stream=both", "400 stream: \"both\" is not one of stdout, stderr",
            "log?id=c&attempt=1", "400 attempt:",
            "status?limit=99999999999999999999", "400 limit:",
            "report?since=yesterday", "400 since:",
            "nothing", "404 Nothing is here. Try /, /api/v1/command");
    for (Map.Entry<String, String> expected : answers.entrySet()) {
      HttpResponse<String> answer = get("api/v1/" + expected.getKey());
      assertThat(
              answer.statusCode()
                  + " "
                  + Json.MAPPER.readTree(answer.body()).path("error").asText())
          .startsWith(expected.getValue());
    }
  }

  private void fill() throws IOException {
    journal.save(List.of(), List.of(machine("m", 0.25, 0)));
    backend.show(running("done", "ann", attempt("m", 10)));
    backend.show(finished("done", "ann", 1, attempt("m", 10, 20, 3)));
    backend.show(List.of(queued("big", "ann", 64)), "Nothing fits");
    backend.show(List.of(queued("q1", "bob", 1), queued("q2", "bob", 1)), "All are busy");
    backend.show(running("run", "ann", attempt("m", 50)));
  }

  private void ship(Attempt attempt, String text) throws IOException {
    store
        .output()
        .shipment(attempt.key(), Files.writeString(folder.resolve("sga-stdout.log"), text))
        .catchUp();
  }

  private String log(String query) throws Exception {
    HttpResponse<String> answer = get("api/v1/log?id=c" + query);
    Function<String, String> header = name -> answer.headers().firstValue(name).orElseThrow();
    return "attempt %s, next %s, %s: %s"
        .formatted(
            header.apply("Sga-Attempt"),
            header.apply("Sga-Next-Offset"),
            header.apply("Sga-Complete").equals("true") ? "complete" : "open",
            answer.body());
  }
}
