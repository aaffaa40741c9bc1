package csgrid.cloud.sga.fogbow.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What Fogbow says of a compute or a public IP, in a status list or on its own. */
public final class OrderView {
  private final JsonNode fields;
  private final String id;

  OrderView(JsonNode fields, String id) {
    this.fields = fields;
    this.id = id;
  }

  public String id() {
    return id;
  }

  /** Only in a list of computes. */
  public String name() {
    return text("instanceName");
  }

  public String provider() {
    return text("provider");
  }

  public String cloud() {
    return text("cloudName");
  }

  /** Text, since later versions add states. */
  public String state() {
    return text("state").toUpperCase(Locale.ROOT);
  }

  public boolean isDeleting() {
    return state().startsWith("DELET");
  }

  public String fault() {
    return Http.oneLine(text("faultMessage"));
  }

  /** Only for a public IP. */
  public String computeId() {
    return text("computeId");
  }

  /** A public IP's address, or else a compute's first, with IPv4 preferred. */
  public Optional<String> address() {
    List<String> addresses = new ArrayList<>(Collections.singleton(text("ip")));
    fields.path("ipAddresses").forEach(address -> addresses.add(address.asText("")));
    return addresses.stream()
        .filter(address -> !address.isEmpty())
        .min(Comparator.comparing(address -> address.contains(":")));
  }

  private String text(String field) {
    return fields.path(field).asText("");
  }
}
