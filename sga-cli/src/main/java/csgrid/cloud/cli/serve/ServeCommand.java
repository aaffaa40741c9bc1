package csgrid.cloud.cli.serve;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.cli.client.FolderOption;
import csgrid.cloud.cli.cloud.Backend;
import csgrid.cloud.cli.cloud.BackendOption;
import csgrid.cloud.cli.cloud.LocalBackend;
import csgrid.cloud.cli.common.ConfigFile;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Distribution;
import csgrid.cloud.cli.common.DurationConverter;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.Interruption;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.common.KeyValues;
import csgrid.cloud.cli.daemon.Addresses;
import csgrid.cloud.cli.daemon.PlainPeerOption;
import csgrid.cloud.cli.relay.RelayServer;
import csgrid.cloud.corba.LinkSecurity;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.mock.corba.Endpoint;
import csgrid.cloud.mock.corba.ManagerAddress;
import csgrid.cloud.server.ServerOptions;
import csgrid.cloud.server.SgaServer;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.contract.ContractHost;
import csgrid.cloud.server.http.Binding;
import csgrid.cloud.server.http.Listeners;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.users.UrlPrefix;
import csgrid.cloud.text.Printable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@CommandLine.Command(
    name = "serve",
    description = "Keep a server running, for submit, status and the other clients.",
    sortOptions = false,
    footer = {
      "",
      "Prints the console's address and then the line 'ready'. Commands outlast a",
      "restart on the same folder, even after kill -9. Each --config and --daemon is",
      "one SGA, and a command goes to the first of them that takes it.",
      "",
      "Examples:",
      "  sga serve",
      "  sga serve --set sga_max_machines=2 --set sga_status_port=8080",
      "  sga serve --config azure.properties --dir /var/lib/sga",
      "  sga serve --config slurm.properties --config azure.properties",
      "  sga serve --daemon cluster --config azure.properties",
      "  sga serve --config azure.properties --bind 0.0.0.0:7443",
      "",
      "Exits with 0 once drained, 130 or 143 after a signal, or 125 if it fails."
    })
public final class ServeCommand implements Callable<Integer> {
  private static final String LISTEN = "127.0.0.1:7778";

  private final Interruption interruption;
  private final Display display = Display.withClock(System.err);

  /** One SGA that the options name. A daemon has no settings here. */
  private record Member(String name, @Nullable Properties settings) {}

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "An SGA's settings. May be repeated. With no SGA, the server keeps a local cloud in DIR.")
  List<Path> configs = new ArrayList<>();

  @Option(
      names = "--daemon",
      paramLabel = "NAME",
      description = "Accept the 'sga daemon' with this csbase_sga_name. May be repeated.")
  List<String> daemons = new ArrayList<>();

  @Option(
      names = "--listen",
      paramLabel = "HOST[:PORT]",
      description = "Where daemons call, with mutual TLS. The default is " + LISTEN + ".")
  @Nullable String listen;

  @Mixin PlainPeerOption peer = new PlainPeerOption();
  @Mixin BackendOption on = new BackendOption();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Add or replace a setting of each SGA.")
  List<String> overrides = new ArrayList<>();

  @Option(
      names = "--retention",
      paramLabel = "DURATION",
      converter = DurationConverter.class,
      description =
          "How long to keep an ended command, its logs and the files that it deleted. The default"
              + " is 30d.")
  Duration retention = SgaServer.DEFAULT_RETENTION;

  @Mixin LabOptions lab = new LabOptions();
  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  public ServeCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public Integer call() throws Exception {
    if (listen != null && daemons.isEmpty()) {
      throw new Failure("--listen is for daemons. Name one with --daemon");
    } else if (retention.isZero()) {
      throw new Failure("--retention must be more than 0");
    }
    Endpoint endpoint =
        Addresses.read("--listen", listen == null ? LISTEN : listen, Endpoint::parse);
    Properties typed = new Properties();
    typed.putAll(KeyValues.read("--set", overrides));
    Properties changes = ConfigFile.understood(typed, "--set", Display::warn);
    List<Member> members = members();
    Backend local = usesLocalCloud() ? on.backend(null) : null;
    Binding binding = lab.binding();
    List<UrlPrefix> webhooks = lab.webhooks();
    Distribution distribution = Distribution.locate();
    ServerFolder folder = dir.folder();
    Closeable claim = folder.claim();
    LocalBackend cloud = null;
    try (claim;
        Listeners listeners = new Listeners(folder, binding, display::event);
        ClassArchives archives = new ClassArchives()) {
      try (ContractHost contract =
          new ContractHost(folder, distribution.plugins(), display::event)) {
        if (local != null) {
          display.event(local.opening());

          Path own = PrivateFiles.folder(folder.path().resolve("local-" + local.connector()));
          cloud =
              ServerWarmUp.during(
                  () -> local.startLocally(own, distribution, Duration.ZERO, display::event));
          members.add(new Member(local.connector(), cloud.settings()));
        }
        List<Sga> sgas = sgas(members, changes, contract);
        List<Properties> settings =
            members.stream().map(Member::settings).filter(Objects::nonNull).toList();
        ServerOptions options =
            new ServerOptions(retention, lab.sharing(sgas, local != null), webhooks, settings);
        try (SgaServer server = SgaServer.start(folder, sgas, options, display::event)) {
          if (local == Backend.AZURE) {
            archives.makeAfterFirstCommand(server.service());
          }
          serve(server, listeners, contract, endpoint, members);
        }
      } finally {
        interruption.beginCleanUp();
        if (cloud != null) {
          cloud.stop().run();
        }
      }
    }
    return 0;
  }

  private boolean usesLocalCloud() {
    return configs.isEmpty() && (daemons.isEmpty() || on.name != null);
  }

  /** In the options' order, which is that in which they are offered a command. */
  private List<Member> members() throws IOException, Failure {
    for (String name : daemons) {
      if (name.isBlank()) {
        throw new Failure("--daemon needs the csbase_sga_name of the daemon's settings");
      } else if (Collections.frequency(daemons, name) > 1) {
        throw new Failure("Two SGAs are named '" + name + "'. Give each its own csbase_sga_name");
      }
    }
    List<Member> members = new ArrayList<>();
    Iterator<Path> files = configs.iterator();
    Iterator<String> names = daemons.iterator();
    for (OptionSpec option : requireNonNull(spec).commandLine().getParseResult().matchedOptions()) {
      if (option.longestName().equals("--config")) {
        Properties settings = ConfigFile.read(files.next());
        Backend named = Backend.of(settings);
        // Among several files, --on is for one whose keys name no back end, as Slurm's need not.
        boolean plain = configs.size() > 1 && named.isNamedIn(settings);
        members.add(new Member(plain ? named.connector() : on.connector(settings), settings));
      } else if (option.longestName().equals("--daemon")) {
        members.add(new Member(names.next().strip(), null));
      }
    }
    return members;
  }

  private List<Sga> sgas(List<Member> members, Properties changes, ContractHost contract)
      throws IOException {
    List<Sga> sgas = new ArrayList<>();
    for (Member member : members) {
      Properties settings = member.settings;
      if (settings == null) {
        sgas.add(contract.daemon(member.name, changes));
      } else {
        settings.putIfAbsent("sga_status_port", "0");
        settings.putAll(changes);
        sgas.add(SgaFactory.create(member.name, settings, contract, display));
      }
    }
    return sgas;
  }

  /** Returns after a drain or a signal. */
  private void serve(
      SgaServer server,
      Listeners listeners,
      ContractHost contract,
      Endpoint endpoint,
      List<Member> members)
      throws IOException, Failure, ServiceException {
    RelayServer relay = new RelayServer(dir.folder(), server.service());
    try (relay) {
      String manager = null;
      if (!daemons.isEmpty()) {
        LinkSecurity security = peer.security();
        ManagerAddress address = contract.listen(endpoint, security);
        Addresses.announce(address.endpoint(), security, display);
        manager = address.toString();
      }
      server.listen(listeners);
      Announcement.print(
          dir.folder().path(), listeners, server.service().status().sgas(), manager, json);
      server.awaitDrained();
      relay.finish();
    } catch (InterruptedException | ClosedByInterruptException signal) {
      display.event("Interrupted");
    } finally {
      interruption.beginCleanUp();
    }
    long open = server.stopAccepting();
    if (open > 0) {
      display.event(
          "Keeping %s for the next start. %s"
              .formatted(Printable.count(open, "command"), fateOfOpenCommands(members)));
    }
    display.event("Releasing idle machines and stopping");
  }

  private String fateOfOpenCommands(List<Member> members) {
    if (members.stream()
        .allMatch(
            member ->
                member.settings == null
                    || Backend.named(member.name).map(Backend::isCluster).orElse(false))) {
      return "Those that have begun carry on";
    }
    return usesLocalCloud()
        ? "Local machines end now, so a running command may start again"
        : "Busy machines carry on, and are billed";
  }
}
