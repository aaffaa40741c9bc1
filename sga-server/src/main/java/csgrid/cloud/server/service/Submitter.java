package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.FileFaults;
import csgrid.cloud.files.Hash;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Plan;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.graph.Linker;
import csgrid.cloud.server.graph.ProjectContents;
import csgrid.cloud.server.graph.RefusedException;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.launch.Backlog;
import csgrid.cloud.server.launch.Dispatcher;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.ProjectSnapshot;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.Slices;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.nio.file.Files;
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

/** Turns submissions into commands. */
final class Submitter {
  private static final String SWEEP_STEM = "sweep";
  private static final String GRAPH_STEM = "graph";
  private static final int PROJECT_KEY_LETTERS = 16;

  private final Parts parts;
  private final ServerState state;

  /** Takes at least one command from the start of a slice, or says why not. */
  private interface Taker {
    Dispatcher.Outcome take(List<StoredCommand> slice) throws IOException;
  }

  Submitter(Parts parts) {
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
          if (submission.request().mode().graph() && drafts(submission) == 0) {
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
      Path project = localProject(submission);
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

  private Path localProject(StoredSubmission submission) throws ServiceException {
    try {
      return parts.supplies.senderOf(submission).open(submission.request().project());
    } catch (IOException e) {
      throw new ServiceException(Kind.FORBIDDEN, FileFaults.describe(e), e);
    }
  }

  private Accepted add(StoredSubmission submission, List<CommandSpec> specs)
      throws IOException, ServiceException {
    boolean taken = false;
    try {
      Accepted accepted = new Batch(submission).add(specs);
      taken = accepted.plan() == null;
      return accepted;
    } catch (RefusedException e) {
      throw new ServiceException(Kind.REFUSED, String.valueOf(e.getMessage()), e);
    } finally {
      if (!taken
          && submission.request().mode().graph()
          && parts.tally(Filter.ofSweep(submission.id())).total() == 0) {
        state.submissions().removeDrafts(submission.id());
      }
    }
  }

  private long drafts(StoredSubmission submission) throws IOException {
    return counts(submission).getOrDefault(CommandState.DRAFT, 0L);
  }

  private Map<CommandState, Long> counts(StoredSubmission submission) throws IOException {
    return state.commands().count(Filter.ofSweep(submission.id()));
  }

  /** The commands of one call. */
  private final class Batch {
    private final StoredSubmission submission;
    private final Submission request;
    private final List<StoredCommand> commands = new ArrayList<>();
    private final Map<Long, String> documents = new HashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final Map<String, List<Long>> earlier = new HashMap<>();

    Batch(StoredSubmission submission) {
      this.submission = submission;
      this.request = submission.request();
    }

    Accepted add(List<CommandSpec> specs) throws IOException, ServiceException {
      read(specs);
      prepare();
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
          !request.mode().graph() || drafts(submission) + commands.size() >= request.mode().size();
      long first = commands.get(0).number();
      try {
        Iterator<StoredCommand> rest = commands.iterator();
        while (rest.hasNext()) {
          state.transact(() -> insertDrafts(rest, linker));
        }
      } catch (IOException | ServiceException | RuntimeException e) {
        state.commands().removeDrafts(submission.id(), first);
        throw e;
      }
      Plan plan = whole && request.mode().dryRun() ? parts.forecasts.dryRun(submission) : null;
      if (whole && plan == null) {
        parts.lifecycle.accept(submission.id(), request.mode().graph() ? 0 : first);
      }
      return answer(commands, null, plan);
    }

    private void read(List<CommandSpec> specs) throws IOException, ServiceException {
      String stem =
          Ids.stem(
              request.user(), Path.of(request.project().isEmpty() ? "task" : request.project()));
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
     * Finds an SGA for each kind of command, and sends it the files. A graph may wait for a busy
     * one.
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
        } catch (RefusedException e) {
          throw new RefusedException(place(command.spec()) + e.getMessage(), true);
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
          documents.isEmpty() ? localProject(submission) : Path.of(""), state.mark());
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
      if (!request.sweep()) {
        return false;
      }
      Map<CommandState, Long> counts = counts(submission);
      return counts.getOrDefault(CommandState.OPEN, 0L) >= Backlog.WINDOW
          || counts.getOrDefault(CommandState.READY, 0L) > 0;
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
      Path project = submission.remote() || !documents.isEmpty() ? null : localProject(submission);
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
      } catch (RefusedException e) {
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
      }
      return named.isEmpty()
          ? requireNonNull(earlier.get(name)).stream()
              .filter(number -> number < command.number())
              .toList()
          : named;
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
}
