package csgrid.cloud.server.remote;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.RemoteResults;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.PathProblems;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes ended commands' files on this computer, by the rules that a server uses on its own. */
final class ResultFetcher {
  /** How many commands' round trips overlap. */
  private static final int WIDEST = 16;

  private static final int MOST_REPORTED = 10_000;

  private final CommandService server;
  private final RemoteResults results;
  private final OwnSubmissions own;
  private final Path deleted;
  private final WritingTurns turns;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "sga-fetch");
            thread.setDaemon(true);
            return thread;
          });

  /** Whether any command's files were written, and whether some of those could not be. */
  record Collected(boolean any, boolean clashed) {}

  /**
   * One command's changes, if it has any.
   *
   * @param faults why they cannot be had
   * @param into the folder that takes them in place of its project
   */
  private record Job(
      CommandInfo command,
      @Nullable Changes changes,
      List<PathProblem> faults,
      @Nullable Path into) {}

  private interface Step<A, B> {
    B apply(A item) throws ServiceException;
  }

  ResultFetcher(CommandService server, RemoteResults results, OwnSubmissions own, Path state) {
    this.server = server;
    this.results = results;
    this.own = own;
    deleted = state.resolve("deleted");
    turns = new WritingTurns(state);
  }

  /** Writes what the server holds for this user among some commands, in the order of their ends. */
  synchronized Collected collect(Selection selection) throws ServiceException {
    Map<String, List<PathProblem>> left = new HashMap<>();
    CommandWalk.forEachPage(
        server,
        selection.only(Selection.State.UNFETCHED),
        CommandQuery.Order.ENDED,
        page -> {
          List<CommandInfo> owed = new ArrayList<>();
          for (CommandInfo command : page) {
            if (command.owed() && own.isSentByThisUser(own.of(command))) {
              owed.add(command);
            }
          }
          left.putAll(write(owed, command -> null, false));
        });
    return new Collected(
        !left.isEmpty(), left.values().stream().anyMatch(paths -> !paths.isEmpty()));
  }

  /** Returns what each command could not write. */
  Map<String, List<PathProblem>> write(
      List<CommandInfo> commands, Function<CommandInfo, @Nullable Path> folders, boolean force)
      throws ServiceException {
    if (commands.isEmpty()) {
      return Map.of();
    }
    return turns.take(
        commands.stream().map(CommandInfo::project).toList(),
        () -> {
          Map<String, List<PathProblem>> left = new LinkedHashMap<>();
          if (!force) {
            left.putAll(
                writtenMeanwhile(
                    commands.stream()
                        .filter(command -> command.owed() && folders.apply(command) == null)
                        .map(CommandInfo::id)
                        .toList()));
          }
          List<CommandInfo> rest =
              commands.stream().filter(command -> !left.containsKey(command.id())).toList();
          left.putAll(writeInBatches(rest, folders, force));
          return left;
        });
  }

  /** To write again what another client has written could undo a later command's changes. */
  private Map<String, List<PathProblem>> writtenMeanwhile(List<String> owed)
      throws ServiceException {
    Map<String, List<PathProblem>> left = new HashMap<>();
    if (!owed.isEmpty()) {
      CommandWalk.forEachPage(
          server,
          Selection.of(owed),
          CommandQuery.Order.SUBMITTED,
          page ->
              page.stream()
                  .filter(command -> !command.owed())
                  .forEach(command -> left.put(command.id(), command.unfetched())));
    }
    return left;
  }

  /** Commands that touch different paths go together. */
  private Map<String, List<PathProblem>> writeInBatches(
      List<CommandInfo> commands, Function<CommandInfo, @Nullable Path> folders, boolean force)
      throws ServiceException {
    Map<String, List<PathProblem>> left = new LinkedHashMap<>();
    int width = WIDEST;
    for (int next = 0; next < commands.size(); ) {
      List<Job> jobs =
          disjointStart(
              together(
                  commands.subList(next, Math.min(commands.size(), next + width)),
                  command -> jobFor(command, folders.apply(command))));
      List<List<PathProblem>> problems = together(jobs, job -> write(job, force));
      for (int index = 0; index < jobs.size(); index++) {
        left.put(jobs.get(index).command.id(), problems.get(index));
      }
      next += jobs.size();
      width = Math.min(WIDEST, 2 * jobs.size());
    }
    return left;
  }

  private List<PathProblem> write(Job job, boolean force) throws ServiceException {
    CommandInfo command = job.command;
    Path aside = deleted.resolve(command.id().replace('/', '_') + "-" + command.attempts());
    List<PathProblem> left;
    try {
      left = apply(job, aside, force);
    } catch (IOException e) {
      throw new ServiceException(
          Kind.UNAVAILABLE,
          "The files of %s cannot be written now. %s. 'sga fetch %s' tries again"
              .formatted(command.id(), FileFaults.describe(e), OwnSubmissions.keyOf(command)),
          e);
    }
    if (isDue(command)
        && own.isSentByThisUser(own.of(command))
        && (job.into == null || left.isEmpty())) {
      // The server offers again only what is reported, so a list is never cut short.
      List<PathProblem> report =
          left.size() <= MOST_REPORTED
              ? left
              : List.of(
                  new PathProblem(PathProblems.WHOLE, PathProblems.describe(left, "the project")));
      results.written(
          command.id(), command.attempts(), report, job.into == null ? null : job.into.toString());
    }
    return left;
  }

  private Job jobFor(CommandInfo command, @Nullable Path into) throws ServiceException {
    try {
      return new Job(command, results.changes(command.id()), List.of(), into);
    } catch (ServiceException e) {
      // It left no files, or they will never come. The other commands' still can.
      if (e.kind() == Kind.NOT_FOUND) {
        return new Job(command, null, List.of(), into);
      } else if (e.kind() == Kind.REFUSED) {
        return new Job(
            command,
            null,
            List.of(new PathProblem(PathProblems.WHOLE, String.valueOf(e.getMessage()))),
            into);
      }
      throw e;
    }
  }

  private static List<PathProblem> apply(Job job, Path aside, boolean force) throws IOException {
    Changes changes = job.changes;
    if (changes == null) {
      return job.faults;
    } else if (job.into != null) {
      return PathProblems.afterWriting(changes, job.into, force ? aside : null);
    }
    Path project = Path.of(job.command.project());
    return PathProblems.of(
        force ? changes.forceOnto(project, aside) : changes.applyTo(project, aside));
  }

  /** The jobs up to the first that shares more with an earlier one than the folders on its way. */
  private static List<Job> disjointStart(List<Job> jobs) {
    Set<Path> touched = new HashSet<>();
    Set<Path> ends = new HashSet<>();
    for (int index = 0; index < jobs.size(); index++) {
      Job job = jobs.get(index);
      Path top = job.into != null ? job.into : Path.of(job.command.project());
      Set<Path> paths = new HashSet<>();
      Set<Path> folders = new HashSet<>();
      for (TreePath path : job.changes == null ? Set.<TreePath>of() : job.changes.paths()) {
        paths.add(top.resolve(FileNames.toPath(path.toString())));
        path.ancestors()
            .forEach(folder -> folders.add(top.resolve(FileNames.toPath(folder.toString()))));
      }
      paths.removeAll(folders);
      if (!Collections.disjoint(touched, paths) || !Collections.disjoint(ends, folders)) {
        return jobs.subList(0, index);
      }
      ends.addAll(paths);
      touched.addAll(paths);
      touched.addAll(folders);
    }
    return jobs;
  }

  private <A, B> List<B> together(List<A> items, Step<A, B> step) throws ServiceException {
    List<Callable<B>> work =
        items.stream().<Callable<B>>map(item -> () -> step.apply(item)).toList();
    List<B> done = new ArrayList<>();
    try {
      for (Future<B> result : threads.invokeAll(work)) {
        done.add(result.get());
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof ServiceException known
          ? known
          : new ServiceException(Kind.INTERNAL, "A result cannot be written: " + e.getCause(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServiceException(Kind.UNAVAILABLE, "Interrupted while results were written", e);
    }
    return done;
  }

  static boolean isDue(CommandInfo command) {
    return command.owed() || !command.unfetched().isEmpty();
  }
}
