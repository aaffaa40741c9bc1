package csgrid.cloud.executor;

import static java.util.concurrent.TimeUnit.SECONDS;

import csgrid.cloud.executor.cache.NodeCache;
import csgrid.cloud.executor.departure.PulseFile;
import csgrid.cloud.executor.isolation.Isolation;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.channel.NodeConnector;
import csgrid.cloud.settings.NodeSettings;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code sga-executor} command. */
@Command(
    name = "sga-executor",
    description = "Runs the commands that an SGA assigns to this machine, until it is stopped.",
    sortOptions = false)
public final class Main implements Callable<Integer> {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      required = true,
      description = "Settings and credentials, as Java properties.")
  private @Nullable Path config;

  @Option(
      names = "--custom-data",
      paramLabel = "FILE",
      description = "Settings from the SGA, which name this node and override the others.")
  private @Nullable Path customData;

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description = "Holds records and commands' files. Default: ~/.local/state/sga-executor/NODE.")
  private @Nullable Path workDir;

  @Option(
      names = "--pulse",
      paramLabel = "FILE",
      description = "Is changed every 10 s while this node has work or hears from the SGA.")
  private @Nullable Path pulse;

  @Option(
      names = "--hide",
      paramLabel = "PATH",
      description = "A further file or folder that commands must not see. May be repeated.")
  private List<Path> alsoHidden = new ArrayList<>();

  @Option(names = "--verbose", description = "Log more, the cloud SDK's messages included.")
  private boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable") // picocli reads it.
  private boolean help;

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExecutionExceptionHandler(
            (fault, command, parsed) -> {
              if (!(fault instanceof SettingsException || fault instanceof IOException)) {
                throw fault;
              }
              command.getErr().println("sga-executor: " + FileFaults.describe(fault));
              return fault instanceof SettingsException ? 2 : 1;
            });
  }

  @Override
  public Integer call() throws IOException, SettingsException, InterruptedException {
    Logging.toStandardError(verbose);
    WarmUp.messages();
    WarmUp.systemCalls();
    SettingsFiles files =
        SettingsFiles.read(Stream.of(config, customData).filter(Objects::nonNull).toList());
    Settings settings = new Settings(files.properties());
    ExecutorSettings own = ExecutorSettings.read(settings);
    Logging.nameNode(own.node());
    CountDownLatch stopRequested = new CountDownLatch(1);
    CountDownLatch stopped = new CountDownLatch(1);
    try (NodeConnector.Connection cloud = connect(settings, own.node());
        WorkFolder work = WorkFolder.open(workFolder(own.node()));
        NodeCache cache = NodeCache.open(own.cache(), work.root());
        Node node =
            new Node(
                own,
                cloud,
                work,
                cache,
                sandbox(own.sandbox(), cloud, files, work, cache),
                new PulseFile(pulse))) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(stopRequested, stopped), "stop"));
      node.start();
      stopRequested.await();
    } finally {
      stopped.countDown();
    }
    return 0;
  }

  private static NodeConnector.Connection connect(Settings settings, String node)
      throws SettingsException {
    NodeConnector.Connection cloud = connector(settings).connect(settings, node);
    WarmUp.connections(cloud);
    return cloud;
  }

  private static NodeConnector connector(Settings settings) throws SettingsException {
    String wanted = settings.get(NodeSettings.CONNECTOR);
    List<String> known = new ArrayList<>();
    for (NodeConnector connector : ServiceLoader.load(NodeConnector.class)) {
      if (connector.name().equals(wanted)) {
        return connector;
      }
      known.add(connector.name());
    }
    settings.reject(
        NodeSettings.CONNECTOR, "\"" + wanted + "\" is not installed. Set it to one of " + known);
    settings.check();
    throw new AssertionError("A rejected setting passed the check");
  }

  private Path workFolder(String node) {
    return workDir != null
        ? workDir
        : Path.of(System.getProperty("user.home"), ".local/state/sga-executor", node);
  }

  private Isolation sandbox(
      SandboxSettings wanted,
      NodeConnector.Connection cloud,
      SettingsFiles files,
      WorkFolder work,
      NodeCache cache)
      throws IOException, InterruptedException {
    try {
      Programs.find("setsid");
      Files.readSymbolicLink(Path.of("/proc/self"));
    } catch (IOException e) {
      throw new IOException(
          "The executor needs Linux, with /proc and the setsid program (on Debian or Ubuntu: sudo"
              + " apt-get install util-linux)",
          e);
    }
    List<Path> hidden = new ArrayList<>(files.confidential());
    hidden.addAll(alsoHidden);
    hidden.add(work.root());
    hidden.addAll(cache.folders());
    return Isolation.open(wanted, cloud.identityEndpoint(), hidden, work.scratch());
  }

  private static void stop(CountDownLatch requested, CountDownLatch stopped) {
    requested.countDown();
    try {
      if (!stopped.await(5, SECONDS)) {
        LoggerFactory.getLogger(Main.class).warn("Leaving before the connection has closed");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
