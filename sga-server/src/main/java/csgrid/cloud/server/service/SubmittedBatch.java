package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Plan;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.graph.Linker;
import csgrid.cloud.server.graph.ProjectContents;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.launch.Backlog;
import csgrid.cloud.server.launch.Dispatcher;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.ProjectSnapshot;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.work.BriefCalls;
import csgrid.cloud.server.work.Slices;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The commands of one call, on their way to an SGA or into the database. */
final class SubmittedBatch {
  private final ServiceParts parts;
  private final ServerState state;
  private final StoredSubmission submission;
  private final Submission request;
  private BriefCalls.@Nullable Pace pace;
  private final List<StoredCommand> commands = new ArrayList<>();
  private final Map<Long, String> documents = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final Map<String, List<Long>> earlier = new HashMap<>();

  /** Takes at least one command from the start of a slice, or says why not. */
  private interface Taker {
    Dispatcher.Outcome take(List<StoredCommand> slice) throws IOException;
  }

  SubmittedBatch(ServiceParts parts, StoredSubmission submission) {
    this.parts = parts;
    this.state = parts.state;
    this.submission = submission;
    this.request = submission.request();
  }

  Accepted add(List<CommandSpec> specs) throws IOException, ServiceException {
    read(specs);
    prepare();
    pace = specs.size() > Slices.SIZE ? parts.briefCalls.pace() : null;
    if (!request.mode().graph() && !documents.isEmpty() && areAllUntied()) {
      return hold();
    }
    Linker linker = new Linker(state, submission, contents());
    if (!request.mode().graph()
        && !request.mode().reuse()
        && areAllPlain()
        && sourcesOf(commands.get(0), linker).isEmpty()) {
      return hasBacklog() ? hold() : offerAtOnce();
    }
    return addLinked(linker);
  }

  /** They are drafts until all are linked, and a graph's until all of it has come. */
  private Accepted addLinked(Linker linker) throws IOException, ServiceException {
    boolean whole =
        !request.mode().graph()
            || state.commands().count(submission.id(), CommandState.DRAFT) + commands.size()
                >= request.mode().size();
    long first = commands.get(0).number();
    try {
      Iterator<StoredCommand> rest = commands.iterator();
      while (rest.hasNext()) {
        giveWay();
        state.transact(() -> insertDrafts(rest, linker));
      }
    } catch (IOException | ServiceException | RuntimeException e) {
      state.commands().removeDrafts(submission.id(), first);
      throw e;
    }
    Plan plan = whole && request.mode().dryRun() ? parts.forecasts.dryRun(submission) : null;
    if (whole && plan == null) {
      accept(request.mode().graph() ? 0 : first);
    }
    return answer(commands, null, plan);
  }

  static Path localProject(ServiceParts parts, StoredSubmission submission)
      throws ServiceException {
    try {
      return parts.supplies.senderOf(submission).open(submission.request().project());
    } catch (IOException e) {
      throw new ServiceException(Kind.FORBIDDEN, FileFaults.describe(e), e);
    }
  }

  private void read(List<CommandSpec> specs) throws IOException, ServiceException {
    String stem =
        Ids.stem(request.user(), Path.of(request.project().isEmpty() ? "task" : request.project()));
    // Equal secrets must be sealed alike, or their commands would seem to differ.
    Map<Map<String, String>, Map<String, String>> sealed = new HashMap<>();
    for (CommandSpec given : specs) {
      CommandSpec spec;
      try {
        spec = SubmissionRules.checked(given, request);
      } catch (ServiceException e) {
        throw new ServiceException(e.kind(), place(given) + e.getMessage(), e);
      }
      Map<String, String> parameters = new LinkedHashMap<>(spec.parameters());
      Map<String, String> secrets = new HashMap<>(parameters);
      secrets.keySet().removeIf(key -> !Parameters.isSecret(key));
      if (!sealed.containsKey(secrets)) {
        sealed.put(secrets, parts.supplies.seal(secrets));
      }
      parameters.putAll(requireNonNull(sealed.get(secrets)));
      long number = state.mark();
      if (spec.document() != null) {
        documents.put(number, spec.document());
        spec = spec.withDocument("{}");
      }
      commands.add(
          StoredCommand.first(
              Ids.next(stem), number, submission.id(), spec.withParameters(parameters)));
    }
  }

  /**
   * Finds an SGA for each kind of command, and sends it the files. A graph may wait for a busy one.
   */
  private void prepare() throws IOException {
    Set<Object> kinds = new HashSet<>();
    for (StoredCommand command : commands) {
      if (!kinds.add(List.of(Supplies.kindOf(command), command.spec().writes().isEmpty()))) {
        continue;
      }
      try {
        if (request.mode().dryRun() && !request.mode().reuse() && !submission.remote()) {
          parts.dispatcher.likeliest(submission, command);
        } else {
          parts.dispatcher.prepare(submission, command, request.mode().graph(), warnings::add);
        }
      } catch (CannotStartException e) {
        throw new CannotStartException(place(command.spec()) + e.getMessage(), true);
      }
    }
  }

  private ProjectContents contents() throws IOException, ServiceException {
    Optional<ProjectSnapshot> snapshot = state.submissions().snapshot(submission.id(), 0);
    if (snapshot.isPresent()) {
      return ProjectContents.of(snapshot.get(), parts.snapshots);
    }
    // A command with a document has no paths to look for.
    return ProjectContents.onDisk(
        documents.isEmpty() ? localProject(parts, submission) : Path.of(""), state.mark());
  }

  /**
   * Whether they differ only in their words, and nothing but their inputs can tie them to others.
   */
  private boolean areAllPlain() {
    Object kind = Supplies.kindOf(commands.get(0));
    List<String> inputs = commands.get(0).spec().inputs();
    return documents.isEmpty()
        && (inputs.isEmpty() || inputs.equals(request.inputs()))
        && commands.stream()
            .allMatch(
                each ->
                    each.spec().writes().isEmpty()
                        && each.spec().after().isEmpty()
                        && each.spec().inputs().equals(inputs)
                        && Supplies.kindOf(each).equals(kind));
  }

  private boolean areAllUntied() {
    return commands.stream()
        .map(StoredCommand::spec)
        .allMatch(
            spec -> spec.inputs().isEmpty() && spec.writes().isEmpty() && spec.after().isEmpty());
  }

  /** Whether its SGA has enough of this sweep for now, or earlier commands are still held. */
  private boolean hasBacklog() throws IOException {
    return request.sweep()
        && (state.commands().count(submission.id(), CommandState.OPEN) >= Backlog.WINDOW
            || state.commands().count(submission.id(), CommandState.READY) > 0);
  }

  /** Leaves them to the launcher, as commands that are ready. */
  private Accepted hold() throws IOException {
    Accepted accepted =
        bySlices(
            slice -> {
              List<StoredCommand> inserted = new ArrayList<>();
              state.transact(
                  () -> {
                    do {
                      StoredCommand command = slice.get(inserted.size());
                      insert(command, CommandState.READY);
                      inserted.add(command);
                    } while (inserted.size() < slice.size() && !state.isTurnOver());
                    state.submissions().setAnnounced(submission.id(), false);
                  });
              return new Dispatcher.Outcome(inserted, null);
            });
    parts.launcher.wake(submission.id());
    state.sync();
    return accepted;
  }

  private Accepted offerAtOnce() throws IOException {
    return bySlices(slice -> parts.dispatcher.offer(submission, slice, warnings::add));
  }

  /** Once some are taken the call cannot fail, since their user must learn their ids. */
  private Accepted bySlices(Taker taker) throws IOException {
    List<StoredCommand> taken = new ArrayList<>();
    try {
      while (taken.size() < commands.size()) {
        giveWay();
        int end = Math.min(commands.size(), taken.size() + Slices.SIZE);
        Dispatcher.Outcome outcome = taker.take(commands.subList(taken.size(), end));
        taken.addAll(outcome.accepted());
        if (outcome.refusal() != null) {
          throw outcome.refusal();
        }
      }
      return answer(taken, null, null);
    } catch (IOException e) {
      if (taken.isEmpty()) {
        throw e;
      }
      return answer(taken, FileFaults.describe(e), null);
    }
  }

  /** Inserts at least one, and more until its turn is over. */
  private void insertDrafts(Iterator<StoredCommand> rest, Linker linker)
      throws IOException, ServiceException {
    Path project =
        submission.remote() || !documents.isEmpty() ? null : localProject(parts, submission);
    do {
      StoredCommand given = rest.next();
      CommandSpec spec = project == null ? given.spec() : given.spec().withFoldersOf(project);
      StoredCommand command =
          given.withSpec(spec.withFolders(linker.foldersOf(given.withSpec(spec))));
      insert(command, CommandState.DRAFT);
      for (long source : sourcesOf(command, linker)) {
        state.edges().add(command.number(), source, true);
      }
      for (String name : spec.after()) {
        for (long parent : resolve(name, command)) {
          state.edges().add(command.number(), parent, false);
        }
      }
      linker.declare(command);
    } while (rest.hasNext() && !state.isTurnOver());
  }

  /** A failure may come after some are accepted, and their user must not submit them twice. */
  private void accept(long from) throws IOException {
    try {
      parts.lifecycle.accept(submission.id(), from);
    } catch (IOException e) {
      String standing =
          request.mode().graph()
              ? "If 'sga status' shows %s, it has begun, and the rest follows once that is mended"
              : "Some of %s may have been accepted, so look at 'sga status' before you submit"
                  + " again";
      throw new IOException(
          FileFaults.describe(e)
              + ". "
              + standing.formatted(request.sweep() ? submission.id() : "the commands"),
          e);
    }
  }

  private void giveWay() throws IOException {
    if (pace != null) {
      pace.giveWay();
    }
  }

  private void insert(StoredCommand command, CommandState as) throws IOException {
    state.commands().insert(command, request, as);
    String document = documents.get(command.number());
    if (document != null) {
      state.attachments().saveDocument(command.number(), document);
    }
  }

  private Set<Long> sourcesOf(StoredCommand command, Linker linker)
      throws IOException, ServiceException {
    try {
      return linker.sourcesOf(command);
    } catch (CannotStartException e) {
      throw new ServiceException(Kind.INVALID, place(command.spec()) + e.getMessage(), e);
    }
  }

  /** A name stands for all the submission's earlier commands that have it. */
  private List<Long> resolve(String name, StoredCommand command)
      throws IOException, ServiceException {
    List<Long> named = state.commands().named(name, command);
    if (named.isEmpty() && !earlier.containsKey(name)) {
      try {
        earlier.put(
            name,
            new CommandFinder(state, parts.sgas, request.sender() == null ? null : request.user())
                .numbers(name));
      } catch (ServiceException e) {
        throw new ServiceException(
            e.kind(),
            place(command.spec()) + "It cannot come after '" + name + "'. " + e.getMessage(),
            e);
      }
      refuseTooManyEdges(name);
    }
    return named.isEmpty()
        ? requireNonNull(earlier.get(name)).stream()
            .filter(number -> number < command.number())
            .toList()
        : named;
  }

  /** Each command gets an edge from each of those that it comes after. */
  private void refuseTooManyEdges(String name) throws ServiceException {
    long parents = requireNonNull(earlier.get(name)).size();
    long children = commands.stream().filter(each -> each.spec().after().contains(name)).count();
    if (!request.mode().graph() && children == commands.size()) {
      children = Math.max(children, request.mode().size());
    }
    if (parents * children > ApiLimits.EDGES_AFTER_SWEEP) {
      throw new ServiceException(
          Kind.TOO_LARGE,
          "%d commands cannot each come after the %d of '%s', since that is more than %d pairs. Submit one command after that sweep, and these after that command"
              .formatted(children, parents, name, ApiLimits.EDGES_AFTER_SWEEP));
    }
  }

  private Accepted answer(
      List<StoredCommand> taken, @Nullable String refusal, @Nullable Plan plan) {
    return new Accepted(
        request.sweep() ? submission.id() : null,
        taken.stream().map(StoredCommand::id).toList(),
        warnings,
        refusal,
        plan);
  }

  private static String place(CommandSpec spec) {
    return spec.line() > 0 ? "The graph, line " + spec.line() + ": " : "";
  }
}
