package csgrid.cloud.server.graph;

import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.state.DeclaredOutputs.Declaration;
import csgrid.cloud.server.state.DeclaredOutputs.Writer;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the earlier commands from which a command gets its inputs. docs/internals/graphs.md gives
 * the rules. Whoever adds edges does so in a transaction.
 */
public final class Linker {
  private final ServerState state;
  private final StoredSubmission submission;
  private final ProjectContents project;

  /** Once some command makes a folder, it is there for all later ones. */
  private final Set<String> madeFolders = new HashSet<>();

  public Linker(ServerState state, StoredSubmission submission, ProjectContents project) {
    this.state = state;
    this.submission = submission;
    this.project = project;
  }

  /**
   * The numbers of the commands that it must read from.
   *
   * @throws RefusedException if an input is neither in the project nor declared by any of them
   */
  public Set<Long> sourcesOf(StoredCommand command) throws IOException {
    Set<Long> sources = new TreeSet<>();
    Map<Long, List<String>> delivered = new HashMap<>();
    for (String input : command.spec().inputs()) {
      boolean written = false;
      for (Declaration declared : visible(input, command)) {
        long number = declared.writer().number();
        if (isInSnapshot(declared)) {
          delivered.computeIfAbsent(number, key -> new ArrayList<>()).add(declared.path());
        } else if (counts(declared, input)) {
          sources.add(number);
          written = true;
        }
      }
      if (!written && !project.has(input)) {
        throw new CannotStartException(
            "--input %s is not a file or folder in %s, and no earlier command has it as an output"
                .formatted(input, submission.request().project()),
            true);
      }
    }
    if (!sources.isEmpty() && !delivered.isEmpty()) {
      addCovered(sources, delivered);
    }
    return sources;
  }

  /** Adds the edges from the commands that it reads from. It may be repeated when more is known. */
  public void link(StoredCommand command) throws IOException {
    for (long source : sourcesOf(command)) {
      state.edges().add(command.number(), source, true);
    }
  }

  /** Lets later commands find what it writes. */
  public void declare(StoredCommand command) throws IOException {
    CommandSpec spec = command.spec();
    DeclaredPaths inputs = new DeclaredPaths(spec.inputs());
    Set<String> temps = Set.copyOf(spec.temps());
    Set<String> folders = Set.copyOf(spec.folders());
    for (String path : spec.writes()) {
      state
          .declared()
          .add(
              submission.project(),
              command.number(),
              path,
              temps.contains(path),
              inputs.include(path));
      if (folders.contains(path)) {
        state.declared().noteFolder(command.number(), path);
      }
    }
  }

  /** The folders that it would find for its outputs if the commands ran one by one. */
  public List<String> foldersOf(StoredCommand command) throws IOException {
    Set<String> present = Set.copyOf(command.spec().folders());
    List<String> folders = new ArrayList<>();
    for (String folder : command.spec().foldersOnTheWay()) {
      if (present.contains(folder) || madeFolders.contains(folder)) {
        folders.add(folder);
      } else if (state
          .declared()
          .makesFolder(submission.project(), folder, command, project.since())) {
        madeFolders.add(folder);
        folders.add(folder);
      }
    }
    return folders;
  }

  private boolean isInSnapshot(Declaration declared) {
    Writer writer = declared.writer();
    return !declared.temporary()
        && writer.succeeded()
        && writer.delivered() != 0
        && writer.delivered() < project.since();
  }

  /**
   * A source's layer has all its outputs, and would cover what later commands have delivered. So
   * those become sources too, and their layers may cover others in turn.
   */
  private void addCovered(Set<Long> sources, Map<Long, List<String>> delivered) throws IOException {
    Set<Long> inOrder = new TreeSet<>(sources);
    inOrder.addAll(delivered.keySet());
    DeclaredPaths laid = new DeclaredPaths(List.of());
    for (long number : inOrder) {
      if (sources.contains(number)
          || !laid.overlapping(delivered.getOrDefault(number, List.of())).isEmpty()) {
        sources.add(number);
        laid.addAll(state.declared().pathsOf(number));
      }
    }
  }

  /** The declarations that overlap an input, but for those that later ones hide. Newest first. */
  private List<Declaration> visible(String input, StoredCommand reader) throws IOException {
    long from =
        state
            .declared()
            .last(submission.project(), input, reader)
            .filter(last -> last.whole() || !merges(last))
            .map(last -> last.writer().number())
            .orElse(0L);
    Map<String, Declaration> newest = new HashMap<>();
    Set<String> hidden = new HashSet<>();
    Set<String> folders = new HashSet<>();
    List<Declaration> visible = new ArrayList<>();
    long floor = 0;
    for (Declaration declared : state.declared().near(submission.project(), input, reader, from)) {
      String path = declared.path();
      if (declared.writer().number() < floor) {
        break;
      }
      Declaration later = newest.putIfAbsent(path, declared);
      if (declared.writer().givenUp()
          || hidden.contains(path)
          || isSuperseded(declared, later)
          || !DeclaredPaths.overlap(path, input)) {
        continue;
      }
      visible.add(declared);
      if (merges(declared)) {
        folders.add(path);
      }
      // What is not known to be a folder is taken for a file. If it is one, the linking is
      // repeated.
      if (declared.whole() || !folders.contains(path)) {
        hidden.add(path);
      }
      if (declared.whole() && new DeclaredPaths(List.of(path)).include(input)) {
        floor = declared.writer().number();
      }
    }
    return visible;
  }

  private static boolean merges(Declaration declared) {
    return declared.folder() || PathPatterns.isPattern(declared.path());
  }

  /**
   * Whoever submits a writer anew after a failure, or after a run with temps, means to start over.
   */
  private static boolean isSuperseded(Declaration declared, @Nullable Declaration later) {
    Writer writer = declared.writer();
    return later != null
        && writer.ended() != 0
        && writer.ended() < later.writer().number()
        && (!writer.succeeded() || declared.temporary());
  }

  /** For a declaration whose files the snapshot lacks. */
  private boolean counts(Declaration declared, String input) throws IOException {
    Writer writer = declared.writer();
    boolean freed =
        declared.temporary() && writer.freed() && !writer.submission().equals(submission.id());
    if (freed && !declared.path().equals(input)) {
      return false;
    }
    return writer.ended() == 0
        || !project.hasNewer(declared.path(), ServerState.timeOf(writer.ended()));
  }
}
