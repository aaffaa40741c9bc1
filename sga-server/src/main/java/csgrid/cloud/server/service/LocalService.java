package csgrid.cloud.server.service;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandDocument;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandPage;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.GraphView;
import csgrid.cloud.server.api.RemoteResults;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.status.DrainState;
import csgrid.cloud.server.api.status.MachineInfo;
import csgrid.cloud.server.api.status.ReportAnswer;
import csgrid.cloud.server.api.status.ServerStatus;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.server.results.OutputFolders;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.Attachments;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.work.Slices;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The service as the server's own process has it: for all users' commands, or for one user's. */
public final class LocalService implements CommandService, RemoteResults, AutoCloseable {
  /** A client that waits for a large selection may take this share of a thread for counting. */
  private static final int REST_PER_COUNT = 5;

  /** Every command's end wakes all who wait, and a sweep can end hundreds in a second. */
  private static final int REST_AFTER_OTHERS_MILLIS = 25;

  /** How many of the oldest open commands are asked why they wait. */
  private static final int SAMPLE = 100;

  private static final int MOST_REASONS = 3;

  private final ServiceParts parts;
  private final @Nullable String user;
  private final ServerActivity activity;
  private final CommandFinder finder;
  private final CommandViews views;
  private final CommandFiles files;

  private interface Call<T> {
    T run() throws IOException, InterruptedException, ServiceException;
  }

  public LocalService(
      ServerState state,
      SgaRegistry sgas,
      OutputFolders outputs,
      Path serverFolder,
      Extensions extensions,
      Consumer<String> events) {
    this(new ServiceParts(state, sgas, outputs, serverFolder, extensions, events), null);
  }

  private LocalService(ServiceParts parts, @Nullable String user) {
    this.parts = parts;
    this.user = user;
    activity = parts.activity;
    finder = new CommandFinder(parts.state, parts.sgas, user);
    views = new CommandViews(parts);
    files = new CommandFiles(parts, finder);
  }

  /** The same service, which sees only this user's commands. It needs no closing. */
  public LocalService forUser(String name) {
    return new LocalService(parts, name);
  }

  /** Starts the SGAs, and brings the database into line with what they know. */
  public void start(Duration retention) throws IOException, ServiceException {
    parts.start(retention);
  }

  @Override
  public Accepted submit(Submission submission, List<CommandSpec> commands)
      throws ServiceException {
    Call<Accepted> call = () -> new Submitter(parts).submit(submission, commands);
    return admitting(commands.size() > Slices.SIZE ? call : () -> briefly(call));
  }

  @Override
  public Accepted extend(String sweep, List<CommandSpec> commands) throws ServiceException {
    return admitting(() -> new Submitter(parts).extend(sweep, user, commands));
  }

  @Override
  public ServerStatus status() throws ServiceException {
    return briefly(
        () -> {
          long now = parts.state.mark();
          Tally all = parts.tally(finder.filter(Selection.ALL));
          List<CommandRow> oldest =
              all.open() == 0
                  ? List.of()
                  : parts
                      .state
                      .commands()
                      .page(
                          finder.filter(Selection.ALL.only(Selection.State.OPEN)),
                          CommandQuery.Order.SUBMITTED,
                          0,
                          SAMPLE);
          List<SgaInfo> sgas = new ArrayList<>();
          for (Sga sga : parts.sgas.all()) {
            sgas.add(withOwnCommands(sga.describe(), oldest));
          }
          long running =
              sgas.stream()
                  .flatMap(sga -> sga.machines().stream())
                  .flatMap(machine -> machine.commands().stream())
                  .distinct()
                  .count();
          List<String> reasons = views.waitReasons(oldest).stream().limit(MOST_REASONS).toList();
          return new ServerStatus(
              now,
              activity.isDraining(),
              all.open(),
              all.ended(),
              running,
              reasons,
              sgas,
              List.of());
        });
  }

  @Override
  public CommandPage commands(CommandQuery query) throws ServiceException {
    int limit = query.limit();
    if (limit < 1 || limit > ApiLimits.COMMANDS_PER_CALL) {
      throw new ServiceException(
          Kind.INVALID, "A page's limit must lie between 1 and " + ApiLimits.COMMANDS_PER_CALL);
    }
    return briefly(
        () -> {
          List<CommandRow> rows =
              parts
                  .state
                  .commands()
                  .page(finder.filter(query.selection()), query.order(), query.after(), limit + 1);
          List<CommandInfo> page = new ArrayList<>();
          long cursor = query.after();
          for (CommandRow row : rows.subList(0, Math.min(limit, rows.size()))) {
            page.add(views.describe(row));
            cursor =
                switch (query.order()) {
                  case SUBMITTED, NEWEST_FIRST -> row.command().number();
                  case ENDED, LAST_ENDED_FIRST -> row.ended();
                };
          }
          return new CommandPage(page, cursor, rows.size() > limit);
        });
  }

  @Override
  public CommandInfo command(String id) throws ServiceException {
    return answer(() -> views.describe(finder.one(id)));
  }

  @Override
  public GraphView graph(String id, int limit) throws ServiceException {
    if (limit < 1 || limit > ApiLimits.GRAPH_NODES) {
      throw new ServiceException(
          Kind.INVALID, "A graph's limit must lie between 1 and " + ApiLimits.GRAPH_NODES);
    }
    return answer(
        () -> {
          boolean sweep = !finder.filter(Selection.of(List.of(id))).sweeps().isEmpty();
          List<Long> numbers = finder.numbers(id);
          return views.graph(
              sweep ? numbers : parts.state.edges().component(numbers.get(0)), limit);
        });
  }

  @Override
  public FileList files(String id, FileList.Part part) throws ServiceException {
    return answer(() -> files.list(id, part));
  }

  @Override
  public InputStream open(String id, FileList.Part part, String path) throws ServiceException {
    return answer(() -> files.open(id, part, path));
  }

  @Override
  public CommandDocument document(String id) throws ServiceException {
    return answer(
        () -> {
          long number = finder.one(id).command().number();
          Attachments attachments = parts.state.attachments();
          return new CommandDocument(
              attachments
                  .document(number)
                  .orElseThrow(() -> new ServiceException(Kind.NOT_FOUND, id + " has no document")),
              attachments.receipt(number).orElse(null));
        });
  }

  @Override
  public Tally tally(TallyRequest request) throws ServiceException {
    long wait = Math.min(request.waitMillis(), ApiLimits.LONGEST_WAIT_MILLIS);
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(wait);
    return answer(
        () -> {
          Filter filter = finder.filter(request.selection());
          for (boolean woken = false; ; woken = true) {
            long seen = activity.changes();
            long began = System.nanoTime();
            Tally tally = parts.tally(filter);
            if (wait > 0 && tally.open() > 0) {
              TimeUnit.NANOSECONDS.sleep((System.nanoTime() - began) * REST_PER_COUNT);
            }
            if (tally.ended() != request.ended() || tally.open() == 0) {
              return tally;
            } else if (woken) {
              Thread.sleep(REST_AFTER_OTHERS_MILLIS);
            }
            if (!activity.awaitChange(seen, deadline)) {
              return tally;
            }
          }
        });
  }

  @Override
  public Affected cancel(Selection selection) throws ServiceException {
    return answer(() -> Cancellation.of(parts, finder, selection));
  }

  @Override
  public Affected retry(Selection selection) throws ServiceException {
    return admitting(() -> Retry.of(parts, finder, selection));
  }

  @Override
  public Affected fetch(FetchRequest request) throws ServiceException {
    return answer(() -> files.fetch(request));
  }

  @Override
  public LogPiece log(LogRequest request) throws ServiceException {
    return answer(() -> views.log(finder.one(request.id()), request));
  }

  @Override
  public DrainState drain(boolean draining) throws ServiceException {
    activity.setDraining(draining);
    return answer(() -> new DrainState(draining, openCount()));
  }

  @Override
  public ReportAnswer report(Map<String, String> query) throws ServiceException {
    return answer(() -> ReportJoiner.report(parts.sgas.all(), query));
  }

  @Override
  public Changes changes(String id) throws ServiceException {
    return answer(() -> files.forClient(id));
  }

  @Override
  public void written(String id, int attempts, List<PathProblem> left, @Nullable String into)
      throws ServiceException {
    answer(
        () -> {
          files.written(id, attempts, left, into);
          return true;
        });
  }

  @Override
  public Submission submission(String id) throws ServiceException {
    return answer(
        () -> {
          Set<String> sweeps = finder.filter(Selection.of(List.of(id))).sweeps();
          String key =
              sweeps.isEmpty() ? finder.one(id).command().submission() : sweeps.iterator().next();
          Submission request = parts.state.submissions().get(key).request();
          return request.withParameters(Parameters.redacted(request.parameters()));
        });
  }

  /** Returns once it is draining and has no work, and throws if it has halted. */
  public void awaitDrained() throws IOException, InterruptedException {
    activity.awaitDrained(this::openCount);
  }

  /** Refuses all further commands, and returns how many are open or on their way in. */
  public long stopAccepting() throws IOException {
    return activity.close() + openCount();
  }

  @Override
  public void close() {
    parts.close();
  }

  private long openCount() throws IOException {
    return parts.tally(Filter.ALL).open();
  }

  private <T> T admitting(Call<T> call) throws ServiceException {
    activity.beginSubmission();
    try {
      return answer(call);
    } finally {
      activity.endSubmission();
    }
  }

  private <T> T briefly(Call<T> call) throws ServiceException {
    parts.briefCalls.begin();
    try {
      return answer(call);
    } finally {
      parts.briefCalls.end();
    }
  }

  private static <T> T answer(Call<T> call) throws ServiceException {
    try {
      return call.run();
    } catch (IOException e) {
      throw new ServiceException(Kind.UNAVAILABLE, FileFaults.describe(e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServiceException(Kind.UNAVAILABLE, "The server is stopping", e);
    }
  }

  /** An SGA knows a retry by an id of its own, and knows no users. */
  private SgaInfo withOwnCommands(SgaInfo sga, List<CommandRow> oldest) throws IOException {
    Set<String> own;
    if (user != null && oldest.size() < SAMPLE) {
      // These are all that the user has open, however busy others keep the machines.
      own = oldest.stream().map(row -> row.command().id()).collect(Collectors.toSet());
    } else {
      Set<String> all =
          sga.machines().stream()
              .flatMap(machine -> machine.commands().stream())
              .map(Ids::commandOf)
              .collect(Collectors.toSet());
      own = user == null ? all : parts.state.commands().ownedBy(user, all);
    }
    List<MachineInfo> machines =
        sga.machines().stream()
            .map(
                machine ->
                    machine.withCommands(
                        machine.commands().stream()
                            .map(Ids::commandOf)
                            .filter(own::contains)
                            .toList()))
            .toList();
    return sga.withMachines(machines);
  }
}
