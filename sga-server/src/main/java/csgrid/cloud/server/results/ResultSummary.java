package csgrid.cloud.server.results;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.state.Ending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads {@code sga-result.json}, and puts how a command ended in its user's words. */
public final class ResultSummary {
  private static final int VERSION = 1;

  /** As with {@code timeout}. A command that is cut short must not pass for a success. */
  private static final int TIMED_OUT = 124;

  private static final int MOST_NAMED = 10;

  private ResultSummary() {}

  public static Ending read(Path outputFolder, String sga) throws IOException {
    return read(Files.readAllBytes(outputFolder.resolve(OutputFolders.RESULT)), sga, List.of());
  }

  /** {@code known} is the SGA's own account of the attempts, if it can give one. */
  static Ending read(byte[] json, String sga, List<AttemptInfo> known) throws IOException {
    JsonNode result = ApiJson.MAPPER.readTree(json);
    return summarise(result).withHistory(known.isEmpty() ? history(result, sga) : known);
  }

  /** An SGA that is reached through the contract tells of its attempts only here. */
  private static List<AttemptInfo> history(JsonNode result, String sga) {
    List<AttemptInfo> history = new ArrayList<>();
    for (JsonNode attempt : result.path("history")) {
      boolean last = history.size() == result.path("history").size() - 1;
      history.add(
          new AttemptInfo(
              history.size() + 1,
              sga,
              List.of(attempt.path("node").asText()),
              attempt.path("pool").asText(),
              0,
              attempt.path("memory_mb").asInt(),
              time(attempt.path("assigned")),
              time(last ? result.at("/times/started") : attempt.path("assigned")),
              time(attempt.path("ended")),
              attempt.path("ending").asText(),
              attempt.path("exit_code").isInt() ? attempt.path("exit_code").asInt() : null,
              attempt.path("detail").asText(),
              attempt.path("cost").asDouble()));
    }
    return history;
  }

  private static @Nullable String time(JsonNode text) {
    try {
      return Instant.parse(text.asText()).toString();
    } catch (DateTimeParseException absent) {
      return null;
    }
  }

  private static Ending summarise(JsonNode result) throws IOException {
    if (result.path("version").asInt() != VERSION) {
      throw new IOException(
          OutputFolders.RESULT + " is not of version " + VERSION + ". Use this build's plugins");
    }
    String node = result.path("node").asText("");
    String where = node.isEmpty() ? " before it had a machine" : " on " + node;
    String reason = result.path("reason").asText();
    String detail = result.path("detail").asText("");
    if (reason.equals("timed_out")) {
      return ending(result, Ending.Reason.TIMED_OUT, TIMED_OUT, "Ended at its time limit" + where);
    } else if (reason.equals("terminated")) {
      return ending(
          result, Ending.Reason.CANCELLED, Ending.TERMINATED, "Terminated on request" + where);
    } else if (!reason.equals("exited") || !result.path("exit_code").isIntegralNumber()) {
      return ending(
          result,
          reason.equals("lost") ? Ending.Reason.LOST : Ending.Reason.FAILED,
          Ending.NO_RESULT,
          "The command did not run to its end (%s): %s".formatted(reason, detail));
    }
    int code = result.path("exit_code").asInt();
    Ending exited =
        ending(result, Ending.Reason.EXITED, code, "Exit code " + code + where + meaningOf(code));
    if (code == 0
        && !(result.path("missing_outputs").isEmpty() && result.path("lost_outputs").isEmpty())) {
      return exited.failedBy(detail);
    }
    return exited.withWarnings(detail.isEmpty() ? List.of() : List.of(detail));
  }

  /** Shells and the sandbox use these two codes when they cannot start a program. */
  private static String meaningOf(int exitCode) {
    return switch (exitCode) {
      case 126 -> " (a program could not be run)";
      case 127 -> " (a program was not found)";
      default -> "";
    };
  }

  private static Ending ending(JsonNode result, Ending.Reason reason, int code, String summary) {
    List<String> warnings = new ArrayList<>();
    addSome(
        warnings,
        result.path("refused"),
        result.path("refused").size(),
        file -> "not returned: " + file.path("path").asText() + ": " + file.path("reason").asText(),
        "further paths not returned: ");
    addSome(
        warnings,
        result.path("clashes"),
        result.path("clashes_total").asInt(),
        clash ->
            "clash on %s: the version of %s stands, and not that of %s"
                .formatted(
                    clash.path("path").asText(),
                    clash.path("winner").asText(),
                    clash.path("loser").asText()),
        "further clashes: ");
    String node = result.path("node").asText("");
    return new Ending(
        reason,
        node,
        result.path("attempts").asInt(),
        code,
        summary,
        warnings,
        List.of(),
        List.of());
  }

  private static void addSome(
      List<String> warnings,
      JsonNode list,
      int total,
      Function<JsonNode, String> words,
      String rest) {
    List<String> named = list.valueStream().limit(MOST_NAMED).map(words).toList();
    warnings.addAll(named);
    if (total > named.size()) {
      warnings.add(rest + (total - named.size()));
    }
  }
}
