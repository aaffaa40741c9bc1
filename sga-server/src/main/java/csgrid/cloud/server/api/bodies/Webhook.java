package csgrid.cloud.server.api.bodies;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Asks the server to tell an address when some commands have ended.
 *
 * @param id of a sweep, a graph or a command. Without one, the address is only checked
 */
public record Webhook(String url, @Nullable String id) {
  public Webhook {
    requireNonNull(url, "url is missing");
  }
}
