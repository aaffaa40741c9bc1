package csgrid.cloud.server.remote;

import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One {@code sga fetch} on a remote client. It picks the commands that a server would. */
final class RemoteFetch {
  private final CommandService server;
  private final OwnSubmissions own;
  private final ResultFetcher fetcher;
  private final FetchRequest request;
  private final @Nullable Path into;
  private final Tally tally;
  private final Map<String, Boolean> changed = new LinkedHashMap<>();
  private final List<String> problems = new ArrayList<>();

  RemoteFetch(
      CommandService server, OwnSubmissions own, ResultFetcher fetcher, FetchRequest request)
      throws ServiceException {
    this.server = server;
    this.own = own;
    this.fetcher = fetcher;
    this.request = request;
    into = request.into() == null ? null : Path.of(request.into());
    tally = server.tally(new TallyRequest(request.selection(), 0, 0));
  }

  Affected run() throws ServiceException {
    Selection selection = request.selection();
    CommandWalk.forEachPage(
        server,
        selection.only(Selection.State.OPEN),
        CommandQuery.Order.SUBMITTED,
        this::fetchCheckpoints);
    CommandWalk.forEachPage(server, selection, CommandQuery.Order.ENDED, this::fetch);
    return new Affected(
        changed.entrySet().stream()
            .map(each -> new Affected.Entry(each.getKey(), each.getValue()))
            .toList(),
        List.of(),
        problems);
  }

  private void fetchCheckpoints(List<CommandInfo> open) throws ServiceException {
    List<CommandInfo> named = open.stream().filter(this::isNamed).toList();
    if (into != null) {
      fetcher.write(named, this::folderOf, request.force()).forEach(this::note);
      return;
    }
    for (CommandInfo command : named) {
      changed.put(command.id(), false);
      problems.add(command.id() + " has not ended. Wait for it with 'sga status --wait'");
    }
  }

  private void fetch(List<CommandInfo> page) throws ServiceException {
    List<CommandInfo> here = new ArrayList<>();
    List<String> onServer = new ArrayList<>();
    page.stream()
        .filter(command -> isNamed(command) || isWanted(command))
        .forEach(command -> changed.put(command.id(), false));
    for (CommandInfo command : page.stream().filter(this::isWanted).toList()) {
      if (into != null || own.isSentByThisUser(own.of(command))) {
        here.add(command);
      } else if (own.of(command).upload() == null) {
        onServer.add(command.id());
      } else {
        problems.add(command.id() + " was sent from another user's computer. Give --into a folder");
      }
    }
    fetcher.write(here, this::folderOf, request.force()).forEach(this::note);
    if (!onServer.isEmpty()) {
      Affected fetched =
          server.fetch(new FetchRequest(Selection.of(onServer), null, request.force()));
      fetched.commands().forEach(entry -> changed.put(entry.id(), entry.changed()));
      problems.addAll(fetched.problems());
    }
  }

  private void note(String id, List<PathProblem> left) {
    changed.put(id, left.isEmpty());
    if (!left.isEmpty()) {
      problems.add(id + ": " + PathProblems.describe(left, Objects.toString(into, "the project")));
    }
  }

  private @Nullable Path folderOf(CommandInfo command) {
    boolean single = tally.total() == 1 && tally.sweeps().isEmpty();
    return into == null || single ? into : into.resolve(command.id());
  }

  /** Forcing a whole sweep is for its clashes, and must not undo edits to its other results. */
  private boolean isWanted(CommandInfo command) {
    return ResultFetcher.isDue(command) || into != null || (request.force() && isNamed(command));
  }

  private boolean isNamed(CommandInfo command) {
    return request.selection().ids() != null
        && !tally.sweeps().contains(String.valueOf(command.sweep()));
  }
}
