package csgrid.cloud.core.cloud.lease;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.journal.ServerHost;
import csgrid.cloud.files.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.UUID;

/** Who holds a lease: one journal in one place. A copy of the journal is another holder. */
public final class Holder {
  private static final int VERSION = 1;

  private final String leaseId;
  private final String host;
  private final String journal;

  private Holder(String leaseId, String host, String journal) {
    this.leaseId = leaseId;
    this.host = host;
    this.journal = journal;
  }

  /** It never opens the journal, since closing it again would drop the process's lock on it. */
  public static Holder of(String owner, Path journal) throws IOException {
    Path real = journal.toRealPath();
    Object file = Files.readAttributes(real, BasicFileAttributes.class).fileKey();
    String host = ServerHost.name();
    String identity = String.join("\n", owner, host, real.toString(), String.valueOf(file));
    return new Holder(
        UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString(), host, real.toString());
  }

  /** Empty for an object that nobody has signed yet. Any version has these fields. */
  static Optional<Holder> decode(byte[] bytes) {
    JsonNode record;
    try {
      record = Json.MAPPER.readTree(bytes);
    } catch (IOException e) {
      return Optional.empty();
    }
    return record.has("lease_id")
        ? Optional.of(
            new Holder(
                record.path("lease_id").asText(),
                record.path("host").asText(),
                record.path("journal").asText()))
        : Optional.empty();
  }

  static boolean isReleased(byte[] bytes) throws IOException {
    return Json.MAPPER.readTree(bytes).path("released").asBoolean();
  }

  /** No two records are alike, since S3 makes the ETag of the content. */
  byte[] encode(boolean released) {
    return Json.MAPPER
        .createObjectNode()
        .put("version", VERSION)
        .put("lease_id", leaseId)
        .put("host", host)
        .put("journal", journal)
        .put("released", released)
        .put("renewal", UUID.randomUUID().toString())
        .toString()
        .getBytes(UTF_8);
  }

  String leaseId() {
    return leaseId;
  }

  String describe() {
    return "the server on " + host + " with the journal " + journal;
  }
}
