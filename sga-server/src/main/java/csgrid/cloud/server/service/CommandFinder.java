package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.Search;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Filter;
import csgrid.cloud.server.state.Ids;
import csgrid.cloud.server.state.ServerState;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the ids that people type into commands. Another user's command does not exist for it. */
final class CommandFinder {
  private static final int SHORTEST_PREFIX = 4;
  private static final int MOST_CANDIDATES = 5;

  private final ServerState state;
  private final SgaRegistry sgas;
  private final @Nullable String user;

  /** What is done with one page of commands. */
  interface PageVisitor {
    void visit(List<CommandRow> page) throws IOException, ServiceException;
  }

  /** With no user it finds everybody's commands. */
  CommandFinder(ServerState state, SgaRegistry sgas, @Nullable String user) {
    this.state = state;
    this.sgas = sgas;
    this.user = user;
  }

  Filter filter(Selection selection) throws IOException, ServiceException {
    Set<String> commands = new LinkedHashSet<>();
    Set<String> sweeps = new LinkedHashSet<>();
    List<String> ids = selection.ids();
    if (ids != null && ids.isEmpty()) {
      throw new ServiceException(
          Kind.INVALID, "The list of ids is empty. Name a command or a sweep");
    } else if (ids != null && ids.size() > ApiLimits.IDS_PER_CALL) {
      throw new ServiceException(
          Kind.TOO_LARGE,
          "One call may name at most %d ids. Name their sweep".formatted(ApiLimits.IDS_PER_CALL));
    }
    for (String name : requireNonNullElse(ids, List.<String>of())) {
      resolve(name, commands, sweeps);
    }
    Search asked = requireNonNullElse(selection.search(), Search.ANY);
    if (user != null && asked.user() != null && !user.equals(asked.user())) {
      throw new ServiceException(
          Kind.FORBIDDEN, "Only an administrator may look for another user's commands");
    }
    // Ids are the user's own by now, and a sweep's totals know no other condition.
    String owner = user == null ? asked.user() : ids == null ? user : null;
    Search search =
        new Search(
            owner,
            asked.program(),
            asked.machine(),
            asked.namePrefix(),
            asked.tags(),
            asked.text(),
            asked.withDocument());
    boolean due = selection.state() == Selection.State.UNFETCHED;
    return new Filter(
        commands,
        sweeps,
        states(selection.state()),
        due,
        selection.openAt(),
        search,
        onMachine(asked.machine()));
  }

  /** The numbers of a command, or of a sweep's commands. */
  List<Long> numbers(String name) throws IOException, ServiceException {
    Filter filter = filter(Selection.of(List.of(name)));
    return filter.sweeps().isEmpty()
        ? List.of(one(name).command().number())
        : state.commands().numbersOf(filter.sweeps().iterator().next());
  }

  /** As {@link #filter}, for a call that changes commands and so must say which. */
  Filter explicitFilter(Selection selection) throws IOException, ServiceException {
    if (selection.equals(Selection.ALL) || selection.equals(Selection.ALL.matching(Search.ANY))) {
      throw new ServiceException(Kind.INVALID, "The request names no command. Give ids or a state");
    }
    return filter(selection);
  }

  CommandRow one(String name) throws IOException, ServiceException {
    CommandRow exact = state.commands().find(name).orElse(null);
    if (exact != null
        && (user == null
            || user.equals(state.submissions().of(exact.command()).request().user()))) {
      return exact;
    }
    Filter filter = filter(Selection.of(List.of(name)));
    if (filter.commands().isEmpty()) {
      throw new ServiceException(
          Kind.INVALID,
          "'%s' is a sweep. Name one of the commands that 'sga status %s' lists"
              .formatted(name, name));
    }
    return state
        .commands()
        .find(filter.commands().iterator().next())
        .orElseThrow(() -> unknown(name));
  }

  /** Visits the commands in the order of submission, or against it. The visitor may change them. */
  void forEachPage(Filter filter, CommandQuery.Order order, PageVisitor visitor)
      throws IOException, ServiceException {
    long after = 0;
    while (true) {
      List<CommandRow> page =
          state.commands().page(filter, order, after, ApiLimits.COMMANDS_PER_CALL);
      if (page.isEmpty()) {
        return;
      }
      visitor.visit(page);
      after = page.get(page.size() - 1).command().number();
    }
  }

  private void resolve(String name, Set<String> commands, Set<String> sweeps)
      throws IOException, ServiceException {
    String start = Ids.token(name).toUpperCase(Locale.ROOT);
    if (start.length() < SHORTEST_PREFIX) {
      throw unknown(name);
    }
    Predicate<String> fits = id -> !name.contains(".") || id.startsWith(name);
    List<String> asCommand =
        state.commands().ids(start, user, MOST_CANDIDATES).stream().filter(fits).toList();
    List<String> asSweep =
        state.submissions().sweepIds(start, user, MOST_CANDIDATES).stream().filter(fits).toList();
    List<String> all = Stream.concat(asCommand.stream(), asSweep.stream()).toList();
    if (all.isEmpty()) {
      throw unknown(name);
    } else if (all.size() > 1) {
      throw new ServiceException(
          Kind.INVALID, "'" + name + "' could be any of " + all + ". Give more of the id");
    }
    commands.addAll(asCommand);
    sweeps.addAll(asSweep);
  }

  private Set<String> onMachine(@Nullable String name) {
    return name == null
        ? Set.of()
        : sgas.all().stream()
            .flatMap(sga -> sga.describe().machines().stream())
            .filter(machine -> machine.name().equals(name))
            .flatMap(machine -> machine.commands().stream())
            .map(Ids::commandOf)
            .collect(Collectors.toSet());
  }

  private static Set<CommandState> states(Selection.@Nullable State wanted) {
    if (wanted == null) {
      return Set.of();
    }
    return switch (wanted) {
      case OPEN -> CommandState.UNDER_WAY;
      case ENDED, UNFETCHED -> CommandState.ENDED;
      case SUCCEEDED -> Set.of(CommandState.SUCCEEDED);
      case FAILED -> Set.of(CommandState.FAILED, CommandState.UNFETCHED);
      case CANCELLED -> Set.of(CommandState.CANCELLED);
      case BLOCKED -> Set.of(CommandState.BLOCKED);
    };
  }

  private static ServiceException unknown(String name) {
    return new ServiceException(
        Kind.NOT_FOUND, "There is no command '" + name + "'. 'sga status --all' lists them");
  }
}
