package csgrid.cloud.server.service;

import csgrid.cloud.files.Hash;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns submissions into commands. */
final class Submitter {
  private static final String SWEEP_STEM = "sweep";
  private static final String GRAPH_STEM = "graph";
  private static final int PROJECT_KEY_LETTERS = 16;

  private final ServiceParts parts;
  private final ServerState state;

  Submitter(ServiceParts parts) {
    this.parts = parts;
    this.state = parts.state;
  }

  Accepted submit(Submission given, List<CommandSpec> specs) throws IOException, ServiceException {
    SubmissionRules.check(given);
    SubmissionRules.checkCount(specs);
    Submission request = given.withParameters(parts.supplies.seal(given.parameters()));
    String id = Ids.next(request.mode().graph() ? GRAPH_STEM : SWEEP_STEM);
    StoredSubmission submission =
        new StoredSubmission(id, request, projectKey(new StoredSubmission(id, request, "")));
    state.submissions().add(submission);
    return add(submission, specs);
  }

  Accepted extend(String sweep, @Nullable String user, List<CommandSpec> specs)
      throws IOException, ServiceException {
    StoredSubmission submission =
        state
            .submissions()
            .find(sweep)
            .filter(
                found ->
                    found.request().sweep()
                        && (user == null || user.equals(found.request().user())))
            .orElseThrow(
                () -> new ServiceException(Kind.NOT_FOUND, "There is no sweep '" + sweep + "'"));
    SubmissionRules.checkCount(specs);
    return parts.extending.holding(
        sweep,
        () -> {
          if (submission.request().mode().graph()
              && state.commands().count(sweep, CommandState.DRAFT) == 0) {
            throw new ServiceException(
                Kind.REFUSED, "The graph " + sweep + " has started. Submit the rest as another");
          }
          return add(submission, specs);
        });
  }

  /** Is equal for submissions to one folder. Each of a server's users has folders of their own. */
  private String projectKey(StoredSubmission submission) throws IOException, ServiceException {
    Submission request = submission.request();
    String place = "remote " + request.project();
    if (!submission.remote() && !request.project().isEmpty()) {
      Path project = SubmittedBatch.localProject(parts, submission);
      if (!Files.isDirectory(project)) {
        throw new ServiceException(
            Kind.INVALID,
            "The project " + request.project() + " is not a folder. Give one that exists");
      }
      place = project.toRealPath().toString();
    }
    List<String> facts =
        request.sender() == null
            ? List.of(place)
            : List.of(place, request.sender(), request.user());
    return Hash.of(ApiJson.MAPPER.writeValueAsBytes(facts))
        .toString()
        .substring(0, PROJECT_KEY_LETTERS);
  }

  private Accepted add(StoredSubmission submission, List<CommandSpec> specs)
      throws IOException, ServiceException {
    boolean taken = false;
    try {
      Accepted accepted = new SubmittedBatch(parts, submission).add(specs);
      taken = accepted.plan() == null;
      return accepted;
    } catch (CannotStartException e) {
      throw new ServiceException(Kind.REFUSED, String.valueOf(e.getMessage()), e);
    } finally {
      if (!taken
          && submission.request().mode().graph()
          && parts.tally(Filter.ofSweep(submission.id())).total() == 0) {
        state.submissions().removeDrafts(submission.id());
      }
    }
  }
}
