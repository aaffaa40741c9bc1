package csgrid.cloud.server.api.bodies;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.api.CommandSpec;
import java.util.List;

/** The body that adds commands to a sweep. */
public record ExtendRequest(List<CommandSpec> commands) {
  public ExtendRequest {
    commands = List.copyOf(requireNonNull(commands, "commands is missing"));
  }
}
