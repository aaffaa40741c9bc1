package csgrid.cloud.protocol.seal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * The keys of an SGA's machines. Each is derived from one secret and the machine's name, so a
 * restart needs only the secret's file.
 */
public final class MachineKeys {
  private static final int VERSION = 1;

  private final MachineKey secret;
  private final Set<String> keyless = new HashSet<>();

  private MachineKeys(JsonNode stored) {
    secret = new MachineKey(stored.path("secret").asText());
    stored.path("keyless").forEach(name -> keyless.add(name.asText()));
  }

  /**
   * Reads the file, or makes it. The machines that are {@code running} when it is made were given
   * no key, and are the only ones that may ever go without.
   */
  public static MachineKeys open(Path file, Collection<String> running) throws IOException {
    if (!Files.exists(file)) {
      ObjectNode fresh =
          Json.MAPPER
              .createObjectNode()
              .put("version", VERSION)
              .put("secret", MachineKey.random().reveal());
      running.forEach(fresh.putArray("keyless")::add);
      DurableFiles.write(file, Json.MAPPER.writeValueAsBytes(fresh));
    }
    JsonNode stored;
    try {
      stored = Json.MAPPER.readTree(Files.readAllBytes(file));
    } catch (JsonProcessingException e) {
      // The parser's message may quote the secret.
      stored = Json.MAPPER.missingNode();
    }
    if (stored.path("version").asInt() != VERSION
        || !stored.path("secret").asText().matches("[0-9a-f]{64}")) {
      throw new IOException(
          "The machines' keys in "
              + file
              + " are damaged or from a later release. Restore the file, or delete it: the running"
              + " machines are then replaced and their commands retried");
    }
    return new MachineKeys(stored);
  }

  public MachineKey of(String machine) {
    return secret.derive(machine);
  }

  boolean isKeyless(String machine) {
    return keyless.contains(machine);
  }
}
