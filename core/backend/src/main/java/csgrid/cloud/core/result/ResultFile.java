package csgrid.cloud.core.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.files.Json;
import csgrid.cloud.protocol.message.CacheUse;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.Clash;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes {@code sga-result.json}, which carries what CSGrid's contract cannot. */
public final class ResultFile {
  public static final String NAME = "sga-result.json";
  private static final int VERSION = 1;

  private ResultFile() {}

  public static byte[] render(CommandRecord command, List<Refusal> refusals) throws IOException {
    return render(command, refusals, Collections.emptyList());
  }

  static byte[] render(CommandRecord command, List<Refusal> refusals, List<Clash> clashes)
      throws IOException {
    Optional<Attempt> attempt = command.lastAttempt();
    Outcome outcome = command.outcome();
    ObjectNode result =
        Json.MAPPER
            .createObjectNode()
            .put("version", VERSION)
            .put("command_id", command.id())
            .put("exit_code", outcome.exitCode())
            .put("reason", reasonOf(command))
            .put("detail", outcome.detail())
            .put("node", attempt.map(Attempt::node).orElse(null))
            .put("attempts", command.attempts().size())
            .put("peak_memory_kb", outcome.usage().memoryKb())
            .put("cost", command.cost());
    ArrayNode history = result.putArray("history");
    command.attempts().forEach(each -> describe(each, history.addObject()));
    if (outcome.outOfMemory()) {
      result.put("out_of_memory", true);
    }
    if (outcome.lacksOutputs()) {
      result.set("missing_outputs", Json.MAPPER.valueToTree(outcome.missingOutputs()));
      result.set("lost_outputs", Json.MAPPER.valueToTree(outcome.lostOutputs()));
    }
    ArrayNode refused = result.putArray("refused");
    refusals.forEach(refusal -> refused.add(Json.MAPPER.<JsonNode>valueToTree(refusal)));
    result
        .putObject("times")
        .put("submitted", instant(command.submittedAt()))
        .put("assigned", instant(attempt.map(Attempt::assignedAt).orElse(null)))
        .put("started", instant(attempt.map(Attempt::startedAt).orElse(null)))
        .put("ended", instant(attempt.map(Attempt::endedAt).orElse(null)))
        .put("fetch_ms", outcome.fetchMillis())
        .put("run_ms", outcome.usage().wallMillis())
        .put("user_ms", outcome.usage().userMillis())
        .put("system_ms", outcome.usage().systemMillis())
        .put("return_ms", outcome.returnMillis());
    CacheUse cache = outcome.cache();
    if (cache != null) {
      result
          .putObject("cache")
          .put("hits", cache.hits())
          .put("misses", cache.misses())
          .put("bytes_saved", cache.bytesSaved())
          .put("bytes_fetched", cache.bytesFetched());
    }
    if (attempt.isPresent() && !attempt.get().members().isEmpty()) {
      GangResult.addNodes(result, attempt.get(), command.publishesFiles());
      GangResult.addClashes(result, clashes, command.task().sandbox());
    }
    return (Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(result) + "\n")
        .getBytes(UTF_8);
  }

  private static String reasonOf(CommandRecord command) {
    Outcome outcome = command.outcome();
    if (outcome.reason() == Outcome.Reason.NODE_FAULT) {
      return "lost";
    }
    // A program that reads CSGrid's result takes "exited" with code 0 for a whole one.
    boolean incomplete =
        command.task().project() == null
            && outcome.reason() == Outcome.Reason.EXITED
            && outcome.lacksOutputs();
    return incomplete ? "failed" : outcome.reason().name().toLowerCase(Locale.ROOT);
  }

  private static void describe(Attempt attempt, ObjectNode json) {
    Optional<Outcome> outcome = Optional.ofNullable(attempt.outcome());
    json.put("node", attempt.node())
        .put("pool", attempt.pool())
        .put("memory_mb", attempt.memoryMb())
        .put("assigned", instant(attempt.assignedAt()))
        .put("ended", instant(attempt.endedAt()))
        .put("ending", attempt.ending())
        .put("exit_code", outcome.map(Outcome::exitCode).orElse(null))
        .put("detail", outcome.map(Outcome::detail).orElse(""))
        .put("cost", attempt.cost());
  }

  static @Nullable String instant(@Nullable Long millis) {
    return millis == null ? null : Instant.ofEpochMilli(millis).toString();
  }
}
