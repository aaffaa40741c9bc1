package csgrid.cloud.server.api.bodies;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * Asks for the bytes of some of a command's changed files.
 *
 * @param skip how many bytes of the answer the client already has, from a call that was cut
 */
public record ContentRequest(List<String> paths, long skip) {
  public ContentRequest {
    paths = List.copyOf(requireNonNull(paths, "paths is missing"));
  }
}
