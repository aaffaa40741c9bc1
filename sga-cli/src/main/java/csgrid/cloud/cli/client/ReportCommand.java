package csgrid.cloud.cli.client;

import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.core.status.report.JoinedReport;
import csgrid.cloud.core.status.report.JournalReport;
import csgrid.cloud.server.LastRun;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.status.ReportAnswer;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.sga.SgaIdentity;
import csgrid.cloud.settings.JournalName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "report",
    description = "Show use and cost by user and program.",
    sortOptions = false,
    footer = {
      "",
      "When the server is not running, the report is read from its journal.",
      "",
      "Examples:",
      "  sga report --since today",
      "  sga report --by user --since 2026-01-01 --until 2026-02-01 --format csv",
      "  sga report --journal /var/lib/csgrid/sga     # of an SGA in a real CSGrid",
      "",
      "Exits with 0, or 125 if an option is wrong or there is no journal."
    })
public final class ReportCommand implements Callable<Integer> {
  enum Format {
    TABLE,
    JSON,
    CSV;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--by",
      paramLabel = "KEYS",
      description = "Any of user, program and pool, with commas. The default is user,program.")
  @Nullable String by;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "From when: a date or ISO time, 'today', or an age like 7d. Days are UTC.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = "Up to when, in the same forms.")
  @Nullable String until;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "${COMPLETION-CANDIDATES}. The default is table.")
  @Nullable Format format;

  @Option(
      names = "--journal",
      paramLabel = "PATH",
      description = "Read this journal, or the one in this folder, in place of the server's.")
  @Nullable Path journal;

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, Failure {
    try {
      ReportAnswer report = read(query());
      report.warnings().forEach(Display::warn);
      System.out.print(report.text());
      return 0;
    } catch (ServiceException | IllegalArgumentException e) {
      // The SGA names its route's parameters, which here are options.
      throw new Failure(String.valueOf(e.getMessage()).replaceFirst("^(by|since|until):", "--$1"));
    }
  }

  private ReportAnswer read(Map<String, String> query)
      throws IOException, InterruptedException, Failure, ServiceException {
    if (journal != null) {
      return new ReportAnswer(JournalReport.text(journal.toAbsolutePath(), query), List.of());
    }
    Optional<CommandService> server = dir.find();
    return server.isPresent() ? server.get().report(query) : readJournals(dir.folder(), query);
  }

  private static ReportAnswer readJournals(ServerFolder folder, Map<String, String> query)
      throws IOException, Failure {
    List<SgaIdentity> sgas = LastRun.read(folder).map(LastRun::sgas).orElse(List.of());
    if (sgas.isEmpty()) {
      throw new Failure(
          "No server has run in %s. Name its folder with --dir, or a journal with --journal"
              .formatted(folder.path()));
    }
    Map<String, String> texts = new LinkedHashMap<>();
    List<String> gaps = new ArrayList<>();
    for (SgaIdentity sga : sgas) {
      if (sga.persistencePath().isEmpty()) {
        gaps.add(
            "The report leaves out %s. It keeps its own journal, which --journal reads"
                .formatted(sga.name()));
      } else {
        Path file = Path.of(sga.persistencePath(), JournalName.stem(sga.name()) + ".journal");
        texts.put(sga.name(), JournalReport.text(file, query));
      }
    }
    if (texts.isEmpty()) {
      throw new Failure(String.join("\n", gaps));
    }
    return new ReportAnswer(
        sgas.size() == 1
            ? String.join("", texts.values())
            : JoinedReport.of(texts, query.getOrDefault("format", "")),
        gaps);
  }

  private Map<String, String> query() throws Failure {
    Format chosen = format != null ? format : json.wanted ? Format.JSON : Format.TABLE;
    if (json.wanted && chosen != Format.JSON) {
      throw new Failure("--json and --format " + chosen + " disagree. Give one of them");
    }
    Map<String, String> query = new LinkedHashMap<>(Map.of("format", chosen.toString()));
    Optional.ofNullable(by).ifPresent(keys -> query.put("by", keys));
    Optional.ofNullable(since).ifPresent(time -> query.put("since", time));
    Optional.ofNullable(until).ifPresent(time -> query.put("until", time));
    return query;
  }
}
