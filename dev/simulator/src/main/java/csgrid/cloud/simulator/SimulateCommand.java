package csgrid.cloud.simulator;

import static csgrid.cloud.simulator.Reports.format;
import static csgrid.cloud.simulator.Reports.seconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.BackendSettings;
import csgrid.cloud.core.scheduler.settings.ImmutableLimits;
import csgrid.cloud.core.scheduler.settings.Policies;
import csgrid.cloud.core.scheduler.settings.Sharing;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.settings.SettingsFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** {@code sga simulate}. */
@CommandLine.Command(
    name = "sga simulate",
    description = "Compares scaling policies, by running the real scheduler on virtual time.",
    abbreviateSynopsis = true,
    sortOptions = false)
public final class SimulateCommand implements Callable<Integer> {
  /** As for sga's other commands. */
  static final int FAILED = 125;

  private static final String PREDICTIVE = "predictive";
  private static final List<String> DIALS = List.of("cheap", "balanced", "fast");
  private static final List<String> POLICIES =
      Stream.concat(
              Arrays.stream(Policies.Name.values())
                  .map(name -> name.name().toLowerCase(Locale.ROOT)),
              Arrays.stream(RivalModel.values()).map(RivalModel::label))
          .toList();

  enum Uploads {
    SHARED,
    SERIAL
  }

  @ArgGroup(multiplicity = "1")
  WorkloadOptions source = new WorkloadOptions();

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description =
          "Only this one: predictive, eager, dissertation, compss, autoelastic, azure-batch-model"
              + " or slurm-model.")
  @Nullable String policy;

  @Option(
      names = "--dial",
      paramLabel = "DIAL",
      description = "For predictive: cheap, balanced, fast, or a number from 0 to 1.")
  @Nullable String dial;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "An SGA's settings, for its pools, prices, caps and policy.")
  @Nullable Path config;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "One setting, over the file's.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Option(names = "--json", description = "Print one object, for the named or default policy.")
  boolean json;

  @Option(
      names = "--events",
      paramLabel = "FILE",
      description = "Write that policy's events as CSV.")
  @Nullable Path events;

  @Option(
      names = {"--chart", "--svg"},
      paramLabel = "FILE",
      description = "Where to write the chart. Default: sga-simulation.svg, or none with --json.")
  @Nullable Path chart;

  @Option(
      names = "--no-history",
      description = "The programs of a scenario or workflow have never run before.")
  boolean noHistory;

  @Option(
      names = "--uploads",
      paramLabel = "HOW",
      description =
          "The burst's input goes up once (shared) or for each command (serial). Default: serial"
              + " for the dissertation policy, shared for the rest.")
  @Nullable Uploads uploads;

  @Option(names = "--seed", paramLabel = "N", description = "For the sparse scenario. Default: 1.")
  long seed = 1;

  @Option(
      names = "--boot",
      paramLabel = "SECONDS",
      description = "From a request to a ready machine. Default: 120, or a journal's median.")
  @Nullable Double boot;

  @Option(
      names = "--billed-after",
      paramLabel = "SECONDS",
      description = "From a request to the start of billing. Default: 40, or 0 for a journal.")
  @Nullable Double billedAfter;

  @Option(
      names = "--overhead",
      paramLabel = "SECONDS",
      description = "Added to each run time. Default: 2, or 0 for a journal.")
  @Nullable Double overhead;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final PrintWriter out;
  private final PrintWriter err;

  private SimulateCommand(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  public static void main(String[] arguments) {
    System.exit(
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments));
  }

  /** For {@code sga completion}. */
  public static CommandLine.Model.CommandSpec options() {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    return new CommandLine(new SimulateCommand(nowhere, nowhere)).getCommandSpec();
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    return new CommandLine(new SimulateCommand(out, err))
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (problem, given) -> {
              err.println("sga: " + String.valueOf(problem.getMessage()).replace("Error: ", ""));
              err.println("See 'sga simulate --help'.");
              return FAILED;
            })
        .execute(arguments);
  }

  @Override
  public Integer call() {
    try {
      if (source.elastic) {
        compareElastic();
      } else {
        simulate();
      }
      return 0;
    } catch (NoSuchFileException e) {
      err.println("sga: " + e.getFile() + ": no such file or folder. Check the path");
    } catch (AccessDeniedException e) {
      err.println("sga: " + e.getFile() + ": permission denied. Check its owner and mode");
    } catch (IOException | SettingsException | IllegalArgumentException e) {
      err.println("sga: " + e.getMessage());
    }
    return FAILED;
  }

  private void simulate() throws IOException, SettingsException {
    Path picture = chart != null || json ? chart : Path.of("sga-simulation.svg");
    checkFiles(picture);
    Map<String, String> settings = settings();
    WorkloadOptions.Loaded work = source.load(seed, note -> err.println("sga: " + note));
    CloudModel model = adjusted(work.model());
    String chosen = chosenPolicy(settings);
    String ownDial = settings.getOrDefault(Policies.DIAL.key(), "balanced");
    PolicyResult first = trial(chosen, ownDial, settings, work, model);
    if (events != null) {
      Reports.writeEvents(first.result(), events);
    }
    List<PolicyResult> trials = new ArrayList<>(List.of(first));
    for (String other : json || policy != null ? List.<String>of() : POLICIES) {
      for (String notch : other.equals(PREDICTIVE) ? DIALS : List.of(ownDial)) {
        if (!other.equals(chosen) || !notch.equalsIgnoreCase(ownDial)) {
          trials.add(trial(other, notch, settings, work, model));
        }
      }
    }
    if (json) {
      out.println(Reports.json(first, work.shared()));
    } else {
      print(work, model, trials);
    }
    if (picture != null) {
      Files.writeString(picture, Chart.of(work.title(), trials));
      (json ? err : out).println("The chart is in " + picture);
    }
  }

  private void compareElastic() throws IOException, SettingsException {
    if (events != null || chart != null) {
      throw new IllegalArgumentException("--elastic writes no events or chart. Leave them out");
    }
    Map<String, String> settings = settings();
    settings.put(Policies.POLICY.key(), chosenPolicy(settings));
    List<ElasticComparison> rows =
        ElasticComparison.ofEachLoad(settings, adjusted(ElasticComparison.MODEL));
    out.println(json ? ElasticComparison.json(rows) : ElasticComparison.table(rows));
  }

  private String chosenPolicy(Map<String, String> settings) {
    String chosen =
        (policy != null ? policy : settings.getOrDefault(Policies.POLICY.key(), PREDICTIVE))
            .toLowerCase(Locale.ROOT);
    if (!POLICIES.contains(chosen)) {
      throw new IllegalArgumentException(
          "There is no policy named " + chosen + ". Choose one of " + String.join(", ", POLICIES));
    }
    return chosen;
  }

  private PolicyResult trial(
      String name,
      String notch,
      Map<String, String> given,
      WorkloadOptions.Loaded work,
      CloudModel model)
      throws SettingsException {
    RivalModel rival = RivalModel.named(name).orElse(null);
    Map<String, String> settings = new HashMap<>(given);
    settings.put(Policies.POLICY.key(), rival == null ? name : PREDICTIVE);
    settings.put(Policies.DIAL.key(), notch);
    if (name.equals("dissertation")) {
      // Its commands wait in one queue.
      settings.putIfAbsent(Sharing.FAIR_SHARE.key(), "false");
    }
    ImmutableLimits limits = Simulation.limits(settings, model);
    if (rival != null) {
      limits = limits.withPolicies(rival::newPolicy);
    }
    Workload commands = isSerial(name) ? work.serial() : work.shared();
    Result result = Simulation.run(noHistory ? commands.withoutHistory() : commands, model, limits);
    return new PolicyResult(name, name.equals(PREDICTIVE) ? notch : null, result);
  }

  private boolean isSerial(String name) {
    return uploads == null ? name.equals("dissertation") : uploads == Uploads.SERIAL;
  }

  private void print(WorkloadOptions.Loaded work, CloudModel model, List<PolicyResult> trials) {
    out.println(
        format(
            "%s: %,d commands, %,.0f s of work.",
            work.title(), work.shared().commands().size(), work.shared().workSeconds()));
    out.println(
        format(
            "A machine is billed %s s and ready %s s after its request. A command adds %s s.%n",
            seconds(model.billedAfterMillis()),
            seconds(model.bootMillis()),
            seconds(model.overheadMillis())));
    out.println(Reports.table(trials));
    if (trials.stream().anyMatch(trial -> RivalModel.named(trial.policy()).isPresent())) {
      out.println("A name that ends in -model is a model of that system's rule, not the system.");
    }
    if (uploads == null && trials.size() > 1 && !work.serial().equals(work.shared())) {
      out.println("The dissertation uploads the input for each command; the rest upload it once.");
    }
    if (trials.stream().anyMatch(trial -> trial.result().unfinished() > 0)) {
      out.println(
          "An unfinished command fitted no pool, met sga_max_queue, or was cut short too often by"
              + " sga_max_spend_per_day.");
    }
  }

  private CloudModel adjusted(CloudModel usual) {
    long bootMillis = millis("--boot", boot, usual.bootMillis());
    return new CloudModel(
        bootMillis,
        millis("--billed-after", billedAfter, Math.min(bootMillis, usual.billedAfterMillis())),
        millis("--overhead", overhead, usual.overheadMillis()));
  }

  private static long millis(String option, @Nullable Double seconds, long usual) {
    if (seconds != null && !(seconds >= 0 && seconds <= 86_400)) {
      throw new IllegalArgumentException(option + " takes a number of seconds from 0 to 86400");
    }
    return seconds == null ? usual : Math.round(seconds * 1000);
  }

  private Map<String, String> settings() throws IOException {
    Map<String, String> settings = new HashMap<>();
    if (config != null) {
      settings.putAll(understood(SettingsFile.read(config), config.toString()));
      // A real SGA has a cap even when its settings name none.
      settings.putIfAbsent(
          BackendSettings.MAX_MACHINES.key(),
          requireNonNull(BackendSettings.MAX_MACHINES.defaultText()));
    }
    Properties typed = new Properties();
    typed.putAll(overrides);
    settings.putAll(understood(typed, "--set"));
    if (dial != null) {
      settings.put(Policies.DIAL.key(), dial);
    }
    settings.values().removeIf(String::isEmpty);
    return settings;
  }

  private Map<String, String> understood(Properties written, String origin) throws IOException {
    Settings settings = new Settings(written).strict();
    try {
      settings.check();
    } catch (SettingsException e) {
      throw new IOException(origin + ": " + e.getMessage(), e);
    }
    settings.warnings().forEach(warning -> err.println("sga: Warning: " + origin + ": " + warning));
    Map<String, String> texts = new HashMap<>();
    settings.properties().forEach((key, value) -> texts.put(key.toString(), value.toString()));
    return texts;
  }

  private void checkFiles(@Nullable Path picture) throws IOException {
    List<Path> seen = new ArrayList<>();
    for (Path file : Arrays.asList(source.file(), config, events, picture)) {
      if (file == null) {
        continue;
      }
      if (Files.isDirectory(file)) {
        throw new IOException(file + " is a folder. Name a file");
      }
      for (Path other : seen) {
        if ((Files.exists(file) && Files.exists(other))
            ? Files.isSameFile(file, other)
            : file.equals(other)) {
          throw new IOException(
              file + " is named twice, and would be overwritten. Name another file");
        }
      }
      seen.add(file);
    }
  }
}
