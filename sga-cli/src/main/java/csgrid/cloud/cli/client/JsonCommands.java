package csgrid.cloud.cli.client;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.ServiceException;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Writes an answer whose {@code commands} may be too many to hold in memory. */
public final class JsonCommands implements Closeable {
  private final JsonGenerator out;

  /**
   * Begins with the fields of {@code head}. Closing it ends the answer, and leaves {@code target}
   * open.
   */
  JsonCommands(ObjectNode head, OutputStream target) throws IOException {
    out = JsonOption.generator(target).disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
    out.writeStartObject();
    for (Map.Entry<String, JsonNode> field : head.properties()) {
      out.writeObjectField(field.getKey(), field.getValue());
    }
    out.writeArrayFieldStart("commands");
  }

  static JsonCommands onStandardOutput(ObjectNode head) throws IOException {
    return new JsonCommands(head, System.out);
  }

  /** Prints all of some commands. */
  public static void print(ObjectNode head, CommandPages commands, OutputStream target)
      throws IOException, ServiceException {
    try (JsonCommands answer = new JsonCommands(head, target)) {
      commands.forEach(answer::add);
    }
  }

  void add(CommandInfo command) throws IOException {
    out.writeObject(command);
  }

  @Override
  public void close() throws IOException {
    try (out) {
      out.writeEndArray();
      out.writeEndObject();
      out.writeRaw('\n');
    }
  }
}
