package csgrid.cloud.client;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.client.Connections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A sequential program's commands, which a server runs in parallel where their files allow it. The
 * result is that of running them one by one. One thread may use it.
 *
 * <pre>{@code
 * Pipeline pipeline = Pipeline.open(Path.of("work"));
 * pipeline.add(Command.of("sort", "-o", "sorted", "data").reads("data").writes("sorted"));
 * Path sorted = pipeline.waitFor("sorted");
 * }</pre>
 */
public final class Pipeline {
  private final CommandService service;
  private final Path project;
  private final List<CommandSpec> unsent = new ArrayList<>();
  private final List<Sent> sent = new ArrayList<>();
  private final List<String> graphs = new ArrayList<>();
  private boolean reuse;

  private record Sent(String id, CommandSpec command) {}

  /** A command that was waited for has ended without success. */
  public static final class CommandFailedException extends Exception {
    private static final long serialVersionUID = 1;

    private CommandFailedException(CommandInfo command) {
      super(
          (command.name().isEmpty() ? "" : command.name() + ", ")
              + command.id()
              + ": "
              + command.summary());
    }
  }

  public Pipeline(CommandService service, Path project) throws IOException {
    this.service = service;
    this.project = Submissions.projectFolder(project);
  }

  /** Uses the server that the {@code sga} command would. */
  public static Pipeline open(Path project)
      throws IOException, InterruptedException, ServiceException {
    return new Pipeline(Connections.open(null).commands(), project);
  }

  /** From now on, a command that matches an earlier success gives that one's outputs. */
  public Pipeline reusing() {
    reuse = true;
    return this;
  }

  /** The command is sent by the next call of another method. */
  public Pipeline add(Command command) throws IOException {
    unsent.add(command.toSpec(unsent.size() + 1));
    return this;
  }

  /**
   * Sends the commands that were added, as one graph. They then run whether or not this program
   * does. If one of them is refused, none is sent.
   *
   * @return their ids
   */
  public List<String> submit() throws IOException, ServiceException {
    List<CommandSpec> commands = List.copyOf(unsent);
    unsent.clear();
    List<String> ids = new ArrayList<>();
    if (commands.isEmpty()) {
      return ids;
    }
    Submission submission =
        Submissions.of(project, "", commands.get(0).program(), Map.of(), Submissions.umask(), true)
            .withFiles(Submissions.snapshotPaths(project, commands), List.of())
            .withMode(new Submission.Mode(commands.size(), true, reuse, false));
    new Request(submission, commands)
        .send(
            service,
            graph -> {
              ids.addAll(graph.ids());
              graphs.add(requireNonNull(graph.sweep()));
            });
    for (int place = 0; place < ids.size(); place++) {
      sent.add(new Sent(ids.get(place), commands.get(place)));
    }
    return ids;
  }

  /** Waits until a file or folder is in the project as the commands added so far leave it. */
  public Path waitFor(String path) throws IOException, ServiceException, CommandFailedException {
    submit();
    PathPatterns wanted = PathPatterns.of(List.of(path));
    Path local = project.resolve(path);
    boolean found = false;
    for (int place = sent.size() - 1; place >= 0; place--) {
      List<String> outputs = sent.get(place).command().outputs();
      if (!outputs.isEmpty() && PathPatterns.of(outputs).mayOverlap(wanted)) {
        found = true;
        await(sent.get(place).id());
        if (outputs.contains(path) && Files.isRegularFile(local)) {
          break;
        }
      }
    }
    if (!found) {
      throw new IllegalArgumentException(
          "No command of this pipeline has " + path + " as an output");
    }
    return local;
  }

  /** Waits until every command has ended, and then throws for the first that did not succeed. */
  public void waitForAll() throws IOException, ServiceException, CommandFailedException {
    submit();
    List<String> troubled = new ArrayList<>();
    for (String graph : graphs) {
      if (!ended(Selection.of(List.of(graph)))) {
        troubled.add(graph);
      }
    }
    if (!troubled.isEmpty()) {
      throwFirstFailure(Selection.of(troubled));
    }
  }

  private void await(String id) throws ServiceException, CommandFailedException {
    if (!ended(Selection.of(List.of(id)))) {
      throwFirstFailure(Selection.of(List.of(id)));
    }
  }

  /** Returns whether all succeeded. */
  private boolean ended(Selection commands) throws ServiceException {
    long seen = 0;
    while (true) {
      Tally tally = service.tally(new TallyRequest(commands, seen, ApiLimits.LONGEST_WAIT_MILLIS));
      if (tally.open() == 0) {
        return tally.succeeded() == tally.total();
      }
      seen = tally.ended();
    }
  }

  private void throwFirstFailure(Selection commands)
      throws ServiceException, CommandFailedException {
    for (Selection.State state :
        List.of(Selection.State.FAILED, Selection.State.CANCELLED, Selection.State.BLOCKED)) {
      List<CommandInfo> found =
          service
              .commands(new CommandQuery(commands.only(state), CommandQuery.Order.SUBMITTED, 0, 1))
              .commands();
      if (!found.isEmpty()) {
        throw new CommandFailedException(found.get(0));
      }
    }
  }
}
