package csgrid.cloud.server.service;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.files.Shell;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.GraphView;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.sga.Progress;
import csgrid.cloud.server.state.CommandRow;
import csgrid.cloud.server.state.CommandState;
import csgrid.cloud.server.state.Ending;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Describes commands for clients, from their records and what their SGAs know now. */
final class CommandViews {

  private static final int MOST_PATHS = 1_000;
  private static final int MOST_PARENTS_COUNTED = 100;
  private static final int LABEL_LENGTH = 40;
  private static final Progress UNKNOWN = new Progress("queued", "", "", 0);

  private final ServiceParts parts;
  private final ServerState state;

  CommandViews(ServiceParts parts) {
    this.parts = parts;
    this.state = parts.state;
  }

  CommandInfo describe(CommandRow row) throws IOException {
    StoredCommand command = row.command();
    CommandSpec spec = command.spec();
    Submission submission = state.submissions().of(command).request();
    Progress progress = progress(row);
    Ending ending = row.state().hasEnded() ? command.ending() : null;
    List<AttemptInfo> history = history(row);
    return new CommandInfo(
        command.id(),
        submission.sweep() ? command.submission() : null,
        command.sga(),
        submission.user(),
        submission.project(),
        Supplies.program(submission, spec),
        spec.command(),
        spec.values(),
        ServerState.timeOf(command.number()).toString(),
        parts.outputs.of(command.id()).toString(),
        command.refusedBy(),
        progress.phase(),
        progress.waitReason(),
        progress.node(),
        command.run().earlierAttempts() + progress.attempts(),
        ending != null,
        ending == null ? null : exitCode(ending),
        ending == null ? "" : summary(command),
        ending == null ? List.of() : ending.warnings(),
        ending == null ? List.of() : ending.unfetched().stream().limit(MOST_PATHS).toList(),
        spec.name(),
        spec.tags(),
        spec.inputs(),
        spec.outputs(),
        spec.temps(),
        spec.after(),
        Parameters.redacted(Supplies.parameters(submission, spec.parameters())),
        ending == null ? null : ServerState.timeOf(row.ended()).toString(),
        endedFor(row, Ending.Reason.CANCELLED),
        endedFor(row, Ending.Reason.REUSED),
        row.due() && row.state() != CommandState.UNFETCHED,
        history,
        history.stream().mapToDouble(AttemptInfo::cost).sum());
  }

  /** The first of some commands, with the edges among them. */
  GraphView graph(List<Long> numbers, int limit) throws IOException {
    Map<Long, String> ids = new HashMap<>();
    List<GraphView.Node> nodes = new ArrayList<>();
    for (long number : numbers.subList(0, Math.min(limit, numbers.size()))) {
      CommandRow row = state.commands().find(number).orElse(null);
      if (row != null) {
        StoredCommand command = row.command();
        Progress progress = progress(row);
        ids.put(number, command.id());
        nodes.add(
            new GraphView.Node(
                command.id(),
                label(command.spec()),
                Supplies.program(state.submissions().of(command).request(), command.spec()),
                stateOf(row, progress),
                row.state().hasEnded() ? summary(command) : progress.waitReason(),
                state.edges().parentsOf(number).stream()
                    .map(edge -> ids.get(edge.parent()))
                    .filter(Objects::nonNull)
                    .toList(),
                ServerState.timeOf(number).toString(),
                history(row)));
      }
    }
    return new GraphView(nodes, numbers.size());
  }

  /** Why some commands wait, the commonest reason first. */
  List<String> waitReasons(List<CommandRow> rows) throws IOException {
    Map<String, Integer> counts = new HashMap<>();
    for (CommandRow row : rows) {
      boolean waits = row.state() == CommandState.WAITING;
      counts.merge(
          waits ? "It waits for earlier commands" : progress(row).waitReason(), 1, Integer::sum);
    }
    counts.remove("");
    return counts.entrySet().stream()
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * The next piece of a log: from its file once the server has one, and until then from the SGA.
   */
  LogPiece log(CommandRow row, LogRequest request) throws IOException, ServiceException {
    StoredCommand command = row.command();
    int earlier = command.run().earlierAttempts();
    int latest = earlier + progress(row).attempts();
    if (request.attempt() < 0 || request.offset() < 0) {
      throw new ServiceException(Kind.INVALID, "An attempt and an offset cannot be negative");
    } else if (request.attempt() > latest) {
      throw new ServiceException(
          Kind.NOT_FOUND,
          "%s has no attempt %d. It has had %d".formatted(command.id(), request.attempt(), latest));
    }
    boolean ended = row.state().hasEnded();
    boolean saved = command.ending() != null;
    // A retry that has not begun has printed nothing, whatever the run before it did.
    boolean awaited = !saved && earlier > 0 && latest == earlier;
    int attempt = request.attempt() > 0 ? request.attempt() : awaited ? latest + 1 : latest;
    boolean done = ended || attempt < latest;
    if (saved || attempt <= earlier) {
      Optional<Path> file = parts.outputs.log(command, attempt, request.stream());
      return file.isPresent()
          ? new LogPiece(
              command.id(),
              attempt,
              done,
              read(file.get(), request.offset()),
              Files.size(file.get()))
          : new LogPiece(command.id(), attempt, done, new byte[0], 0);
    }
    return new LogPiece(command.id(), attempt, done, live(command, attempt, latest, request), -1);
  }

  /** How it ended, in one line. */
  static String summary(StoredCommand command) {
    Ending ending = requireNonNull(command.ending());
    return ending.unfetched().isEmpty()
        ? ending.summary()
        : ending.summary() + ". Some of its files are not in the project";
  }

  private byte[] live(StoredCommand command, int attempt, int latest, LogRequest request)
      throws IOException {
    return attempt > latest
        ? new byte[0]
        : parts
            .sgas
            .get(command.sga())
            .log(
                command.taskId(),
                attempt - command.run().earlierAttempts(),
                request.stream(),
                request.offset());
  }

  private Progress progress(CommandRow row) throws IOException {
    StoredCommand command = row.command();
    Ending ending = command.ending();
    if (ending != null) {
      return new Progress(phaseOf(row, ending), "", ending.node(), ending.attempts());
    } else if (row.state().isHeld()) {
      return new Progress("waiting", whyHeld(row), "", 0);
    }
    Progress progress = parts.sgas.get(command.sga()).progress(command.taskId()).orElse(UNKNOWN);
    // Until its files are in the project, a command has not finished for its user.
    return progress.hasEnded()
        ? new Progress("publishing", "", progress.node(), progress.attempts())
        : progress;
  }

  private String whyHeld(CommandRow row) throws IOException {
    StoredCommand command = row.command();
    List<Long> awaited = state.edges().awaited(command.number(), MOST_PARENTS_COUNTED + 1);
    CommandRow first =
        awaited.isEmpty() ? null : state.commands().find(awaited.get(0)).orElse(null);
    if (first == null) {
      return parts
          .launcher
          .whyWaiting(command.submission())
          .orElse("Its inputs are being prepared");
    }
    int others = awaited.size() - 1;
    return "It waits for "
        + first.command().title()
        + (others == 0
            ? ""
            : " and " + (others == MOST_PARENTS_COUNTED ? "at least " : "") + others + " more");
  }

  private List<AttemptInfo> history(CommandRow row) throws IOException {
    StoredCommand command = row.command();
    if (command.ending() != null) {
      return command.history(command.ending().history());
    }
    return command.history(
        row.state().isHeld() ? List.of() : parts.sgas.get(command.sga()).history(command.taskId()));
  }

  private static String phaseOf(CommandRow row, Ending ending) {
    return switch (row.state()) {
      case DELIVERING -> "publishing";
      case UNFETCHED -> "unfetched";
      case BLOCKED -> "blocked";
      default -> ending.reason() == Ending.Reason.LOST ? "lost" : "finished";
    };
  }

  private static String stateOf(CommandRow row, Progress progress) {
    if (!row.state().hasEnded()) {
      return progress.node().isEmpty() ? "waiting" : "running";
    }
    return row.state() == CommandState.SUCCEEDED && endedFor(row, Ending.Reason.REUSED)
        ? "reused"
        : row.state().name().toLowerCase(Locale.ROOT);
  }

  private static boolean endedFor(CommandRow row, Ending.Reason reason) {
    return row.command().ending() != null && row.command().ending().reason() == reason;
  }

  private static String label(CommandSpec spec) {
    if (!spec.name().isEmpty()) {
      return spec.name();
    }
    String line = Shell.join(spec.command());
    return line.codePointCount(0, line.length()) <= LABEL_LENGTH
        ? line
        : line.substring(0, line.offsetByCodePoints(0, LABEL_LENGTH - 3)) + "...";
  }

  private static int exitCode(Ending ending) {
    return ending.unfetched().isEmpty() ? ending.exitCode() : Ending.NO_RESULT;
  }

  private static byte[] read(Path file, long offset) throws IOException {
    try (SeekableByteChannel log = Files.newByteChannel(file)) {
      return Channels.newInputStream(log.position(offset)).readNBytes(ApiLimits.LOG_PIECE_BYTES);
    }
  }
}
