package csgrid.cloud.cli.doctor;

import csgrid.cloud.cli.cloud.Backend;
import csgrid.cloud.cli.cloud.BackendOption;
import csgrid.cloud.cli.common.ConfigFile;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.DurationConverter;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.Interruption;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.demo.MockSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "doctor",
    description = "Check an SGA's settings and services, and say how to fix each failure.",
    sortOptions = false,
    footer = {
      "",
      "For Azure and AWS it checks credentials, storage, queues, rights, the network,",
      "images and sizes, and Azure's quotas. For Fogbow it checks credentials, providers",
      "and images. All these may run beside the SGA. For Slurm it starts an SGA.",
      "Run it on the CSGrid server, as its user. The SGA's journal is never opened.",
      "",
      "Exits with 0 if no check failed, 1 if one did, or 125 if sga itself fails."
    })
public final class DoctorCommand implements Callable<Integer> {
  private final Interruption interruption;

  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The plugin's settings.")
  Path config = Path.of("");

  @Mixin BackendOption on = new BackendOption();

  @Option(
      names = "--smoke",
      description =
          "Also run one command and confirm that its machine is gone. This pays for one machine,"
              + " and needs the SGA stopped.")
  boolean smoke;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      converter = DurationConverter.class,
      description = "How long --smoke waits for the command, and then for the deletion: 15m.")
  Duration timeout = Duration.ofMinutes(15);

  @Mixin JsonOption json = new JsonOption();

  public DoctorCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public Integer call() throws Exception {
    List<String> slips = new ArrayList<>();
    ConfigFile.require(config);
    Properties settings;
    try {
      settings = ConfigFile.read(config, slips::add);
    } catch (IOException | Failure e) {
      Diagnosis unread = new Diagnosis(System.out, json.wanted, new Properties());
      unread.add(Finding.failed("spelling", Failure.describe(e), "Correct " + config));
      unread.conclude(on.backend(null).connector());
      return 1;
    }
    Backend backend = on.backend(settings);
    Diagnosis diagnosis = new Diagnosis(System.out, json.wanted, settings);
    for (String slip : slips) {
      diagnosis.add(new Finding("spelling", Finding.Status.WARNING, slip, ""));
    }
    Optional<PluginChecks> own = PluginChecks.of(backend);
    for (String key : List.of("csbase_persistence_path", "csbase_log_path")) {
      checkFolder(key, settings.getProperty(key, "").strip()).ifPresent(diagnosis::add);
    }
    if (own.isPresent()) {
      own.get().examine(settings).forEach(diagnosis::add);
    }
    if (smoke && !diagnosis.isWell()) {
      diagnosis.add(
          new Finding(
              "command", Finding.Status.SKIPPED, "No machine is started while a check fails", ""));
    } else if (smoke || own.isEmpty()) {
      String machine = tryTheSga(backend, settings, diagnosis);
      if (own.isPresent() && !machine.isEmpty()) {
        own.get().confirmGone(settings, machine).forEach(diagnosis::add);
      }
    }
    if (!interruption.happened()) {
      diagnosis.conclude(backend.connector());
    }
    return diagnosis.isWell() ? 0 : 1;
  }

  /** Returns the machine that the command went to, or nothing. */
  private String tryTheSga(Backend backend, Properties settings, Diagnosis diagnosis)
      throws IOException, Failure, InterruptedException {
    Display display = Display.onStandardError();
    try (MockSession session =
        new MockSession(interruption, display, backend.workFolder(settings))) {
      TrialRun trial = TrialRun.start(session, backend, settings, diagnosis).orElse(null);
      if (trial == null) {
        return "";
      }
      if (!smoke) {
        String untried = "An SGA may start even with a wrong credential or image";
        diagnosis.add(new Finding("command", Finding.Status.SKIPPED, untried, "Add --smoke"));
        return "";
      }
      trial.runCommand(display, timeout);
      trial.awaitRelease(timeout);
      return trial.machine();
    }
  }

  /** A missing folder is made by the SGA, so the nearest one that exists must be writable. */
  private static Optional<Finding> checkFolder(String key, String text) {
    if (text.isEmpty()) {
      return Optional.empty();
    }
    String fix = "Set it to a folder that the CSGrid server's user may write to";
    try {
      Path nearest = Path.of(text).toAbsolutePath();
      while (!Files.exists(nearest) && nearest.getParent() != null) {
        nearest = nearest.getParent();
      }
      return Optional.of(
          Files.isDirectory(nearest) && Files.isWritable(nearest)
              ? Finding.ok(key, text + " can be written")
              : Finding.failed(key, nearest + " is not a folder that this user may write to", fix));
    } catch (InvalidPathException e) {
      return Optional.of(Finding.failed(key, "It is not a path", fix));
    }
  }
}
