package csgrid.cloud.cli.users;

import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.settings.ValueType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code sga user add} and {@code sga user set} share. */
final class UserOptions {
  private static final String NONE = "none";

  @Option(
      names = "--admin",
      description = "Let them see and control all commands, use --user, and manage users.")
  boolean admin;

  @Option(
      names = "--folder",
      paramLabel = "DIR",
      description =
          "Let them name this folder of the server, in TES tasks and as a mount. May be repeated.")
  List<Path> folders = new ArrayList<>();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Let their TES tasks use this URL and those below it. May be repeated.")
  List<String> urls = new ArrayList<>();

  @Option(
      names = "--daily-budget",
      paramLabel = "AMOUNT",
      description =
          "What they may spend in a day (UTC), in the unit of the pools' prices, or none.")
  @Nullable String dailyBudget;

  @Option(
      names = "--monthly-budget",
      paramLabel = "AMOUNT",
      description = "The same for a calendar month.")
  @Nullable String monthlyBudget;

  @Option(
      names = "--max-queued",
      paramLabel = "N",
      description =
          "How many commands they may have queued or running, or none. The default is 100000.")
  @Nullable String maxQueued;

  @Option(
      names = "--max-stored",
      paramLabel = "SIZE",
      description =
          "How much their sent files, logs and unfetched results may take, or none. The default is"
              + " 100G.")
  @Nullable String maxStored;

  @Option(
      names = "--max-requests",
      paramLabel = "N",
      description = "How many requests they may make in a second, or none. The default is 1000.")
  @Nullable String maxRequests;

  List<String> foldersAfter(List<String> before) {
    return Stream.concat(before.stream(), folders.stream().map(UserOptions::whole)).toList();
  }

  List<String> urlsAfter(List<String> before) {
    return Stream.concat(before.stream(), urls.stream()).toList();
  }

  Limits limitsAfter(Limits before) throws Failure {
    return new Limits(
        read(
            "--daily-budget",
            dailyBudget,
            before.dailyBudget(),
            ValueType.decimal(0, Integer.MAX_VALUE)),
        read(
            "--monthly-budget",
            monthlyBudget,
            before.monthlyBudget(),
            ValueType.decimal(0, Integer.MAX_VALUE)),
        read("--max-queued", maxQueued, before.maxQueued(), count(0)),
        read("--max-stored", maxStored, before.maxStoredBytes(), ValueType.SIZE),
        read("--max-requests", maxRequests, before.requestsPerSecond(), count(1)));
  }

  static String whole(Path folder) {
    return folder.toAbsolutePath().normalize().toString();
  }

  private static ValueType<Long> count(int least) {
    ValueType<Integer> whole = ValueType.integer(least, Integer.MAX_VALUE);
    return new ValueType<>(whole.expected(), 0L, text -> (long) whole.parse(text));
  }

  private static <T> @Nullable T read(
      String option, @Nullable String text, @Nullable T before, ValueType<T> type) throws Failure {
    if (text == null) {
      return before;
    }
    try {
      return text.strip().equalsIgnoreCase(NONE) ? null : type.parse(text.strip());
    } catch (IllegalArgumentException e) {
      throw new Failure(
          "%s cannot be '%s'. Give %s, or %s".formatted(option, text, type.expected(), NONE));
    }
  }
}
