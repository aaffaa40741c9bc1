package csgrid.cloud.core.status.chart;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.core.status.answer.Words;
import csgrid.cloud.files.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Adds up the charts of a server's SGAs. */
public final class JoinedTimeline {
  private JoinedTimeline() {}

  /** Takes their pages' answers for one span. With none, every count is zero. */
  public static String of(Collection<String> timelines) throws IOException {
    List<JsonNode> parts = new ArrayList<>();
    for (String timeline : timelines) {
      parts.add(Json.MAPPER.readTree(timeline));
    }
    ObjectNode sum =
        parts.isEmpty()
            ? new Timeline().describe(Timeline.Span.MINUTES, System.currentTimeMillis())
            : parts.get(0).deepCopy();
    for (Timeline.Series series : Timeline.Series.values()) {
      ArrayNode counts = sum.putArray(Words.of(series));
      for (int step = 0; step < Timeline.STEPS; step++) {
        int count = 0;
        for (JsonNode part : parts) {
          count += part.path(Words.of(series)).path(step).asInt();
        }
        counts.add(count);
      }
    }
    return sum + "\n";
  }
}
