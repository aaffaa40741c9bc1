package csgrid.cloud.server.api.bodies;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import java.util.List;

/** The body that starts a submission. */
public record SubmitRequest(Submission submission, List<CommandSpec> commands) {
  public SubmitRequest {
    requireNonNull(submission, "submission is missing");
    commands = List.copyOf(requireNonNull(commands, "commands is missing"));
  }
}
