package csgrid.cloud.cli.client;

import csgrid.cloud.cli.common.Display;
import csgrid.cloud.files.Shell;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.status.MachineInfo;
import csgrid.cloud.server.api.status.ServerStatus;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.text.Printable;
import csgrid.cloud.text.Table;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** The server's answers, in words for people. */
public final class StatusText {
  static final String FETCH_ADVICE =
      "For an unfetched command, 'sga fetch ID' tries again, --into DIR writes its versions"
          + " elsewhere, and --force puts them in the project.";

  static final String RETRY_ADVICE =
      "'sga retry ID' runs a failed command again, and then those that it has blocked.";

  static final String WARNING = "Warning: ";

  private static final int MOST_PATHS_NAMED = 20;

  private StatusText() {}

  /** Each SGA with its machines. */
  static List<String> server(ServerStatus status) {
    List<String> lines = new ArrayList<>();
    for (SgaInfo sga : status.sgas()) {
      lines.add("SGA " + sga.name() + ": " + state(sga));
      if (sga.registered() && sga.problem() != null) {
        lines.add(sga.problem());
      }
      lines.add("");
      if (!sga.machines().isEmpty()) {
        Table table = new Table().add("MACHINE", "POOL", "PHASE", "COMMANDS");
        for (MachineInfo machine : sga.machines()) {
          String commands = Integer.toString(machine.commands().size());
          table.add(machine.name(), machine.pool(), machine.phase(), commands);
        }
        lines.addAll(table.lines());
        lines.add("");
      }
    }
    lines.addAll(status.notes());
    if (status.draining()) {
      lines.add("Draining: the server takes no commands, and stops when these have ended.");
    }
    return lines;
  }

  /** One command in full. The folders of a remote server are of no use to its clients. */
  static List<String> details(CommandInfo command, boolean remote) {
    Table table = new Table().add("Id", command.id());
    addUnlessEmpty(table, "Name", command.name());
    table.add("Command", Shell.join(command.command()));
    if (command.sweep() != null) {
      table.add("Part of", command.sweep());
    }
    addUnlessEmpty(table, "Values", values(command));
    addUnlessEmpty(table, "Tags", pairs(command.tags()));
    addUnlessEmpty(table, "Inputs", Shell.join(command.inputs()));
    addUnlessEmpty(table, "Outputs", Shell.join(command.outputs()));
    addUnlessEmpty(table, "Temporary", Shell.join(command.temps()));
    addUnlessEmpty(table, "After", Shell.join(command.after()));
    addUnlessEmpty(table, "Needs", pairs(new TreeMap<>(command.parameters())));
    table.add("User", command.user()).add("Program", command.program());
    addUnlessEmpty(table, "Project", command.project());
    table.add("Submitted", command.submitted());
    addUnlessEmpty(table, "SGA", command.sga());
    command.refusedBy().forEach((sga, reason) -> table.add("Refused by", sga + ": " + reason));
    table.add("Phase", command.phase()).add("Detail", detail(command));
    table.add("Attempts", Integer.toString(command.attempts()));
    command
        .history()
        .forEach(attempt -> table.add("Attempt " + attempt.number(), describe(attempt)));
    if (!command.history().isEmpty()) {
      table.add("Cost", money(command.cost()));
    }
    table.add("Logs", remote ? "sga logs " + command.id() : command.outputFolder());
    command.warnings().forEach(warning -> table.add("Warning", warning));
    command.unfetched().forEach(path -> table.add("Not fetched", describe(path)));
    List<String> lines = new ArrayList<>(table.lines());
    if (!command.unfetched().isEmpty()) {
      lines.add(FETCH_ADVICE);
    }
    return lines;
  }

  /** How a command ended, with its warnings and the paths that are not in the project. */
  public static List<String> ending(CommandInfo command) {
    List<String> lines = new ArrayList<>();
    command.warnings().forEach(warning -> lines.add(WARNING + warning));
    lines.add(command.summary());
    List<PathProblem> unfetched = command.unfetched();
    unfetched.stream()
        .limit(MOST_PATHS_NAMED)
        .forEach(path -> lines.add("Not fetched: " + describe(path)));
    if (unfetched.size() > MOST_PATHS_NAMED) {
      lines.add("Not fetched: " + (unfetched.size() - MOST_PATHS_NAMED) + " more");
    }
    return lines;
  }

  /** A bar, with the counts that are not 0. */
  public static String progress(Tally tally) {
    return "%s %d of %d ended"
            .formatted(Display.bar(tally.ended(), tally.total()), tally.ended(), tally.total())
        + some(tally.failed(), "failed")
        + some(tally.unfetched(), "unfetched")
        + some(tally.cancelled(), "cancelled")
        + some(tally.blocked(), "blocked");
  }

  /** How it ended, where it runs or why it waits. */
  public static String detail(CommandInfo command) {
    if (command.done()) {
      return command.summary() + (command.owed() ? ". 'sga fetch' brings its files" : "");
    }
    return command.node().isEmpty() ? command.waitReason() : "on " + command.node();
  }

  /** Its sweep's values, as a shell would set them. */
  public static String values(CommandInfo command) {
    return pairs(command.values());
  }

  /** Its id, and its name if it has one. */
  static String title(CommandInfo command) {
    return command.id() + (command.name().isEmpty() ? "" : " (" + command.name() + ")");
  }

  /** A short command costs far less than a cent, so small sums have more digits. */
  static String money(double sum) {
    return String.format(Locale.ROOT, sum == 0 || sum >= 0.1 ? "%.2f" : "%.5f", sum);
  }

  static String duration(double seconds) {
    Duration time = Duration.ofSeconds(Math.round(seconds));
    if (time.toMinutes() == 0) {
      return String.format(Locale.ROOT, "%.1f s", seconds);
    }
    return time.toHours() == 0
        ? time.toMinutes() + " min " + time.toSecondsPart() + " s"
        : time.toHours() + " h " + time.toMinutesPart() + " min";
  }

  private static String describe(AttemptInfo attempt) {
    StringJoiner line = new StringJoiner(", ");
    String ending = attempt.ending().isEmpty() ? "under way" : attempt.ending().replace('_', ' ');
    line.add(
        (ending.equals("exited") ? "exit code " + attempt.exitCode() : ending)
            + " on "
            + String.join(" and ", attempt.machines()));
    if (!attempt.pool().isEmpty()) {
      line.add("pool " + attempt.pool());
    }
    if (attempt.memoryMb() > 0) {
      line.add(attempt.memoryMb() + " MB");
    }
    if (attempt.started() != null && attempt.ended() != null) {
      Duration ran =
          Duration.between(Instant.parse(attempt.started()), Instant.parse(attempt.ended()));
      line.add(duration(ran.toMillis() / 1000.0));
    }
    if (!attempt.ending().isEmpty()) {
      line.add("cost " + money(attempt.cost()));
    }
    return line + (attempt.detail().isEmpty() ? "" : ". " + attempt.detail());
  }

  private static String pairs(Map<String, String> values) {
    StringJoiner line = new StringJoiner(" ");
    values.forEach((name, value) -> line.add(name + "=" + Shell.quote(value)));
    return line.toString();
  }

  private static void addUnlessEmpty(Table table, String label, String text) {
    if (!text.isEmpty()) {
      table.add(label, text);
    }
  }

  private static String describe(PathProblem problem) {
    return problem.path().equals(".") ? problem.reason() : problem.path() + ": " + problem.reason();
  }

  private static String some(long count, String word) {
    return count == 0 ? "" : ", " + count + " " + word;
  }

  private static String state(SgaInfo sga) {
    if (!sga.registered()) {
      return "not registered";
    } else if (sga.spentToday() == null) {
      return "registered";
    }
    String page = sga.statusLink() != null ? sga.statusLink() : sga.statusUrl();
    return String.format(
        Locale.ROOT,
        "%s, %.2f spent today.%s",
        Printable.count(sga.machines().size(), "machine"),
        sga.spentToday(),
        page == null ? "" : " Page: " + page);
  }
}
