package csgrid.cloud.mock;

import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADaemonException;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.corba.ExpectedDaemon;
import csgrid.cloud.corba.RemoteDaemon;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.host.PluginContainer;
import csgrid.cloud.mock.corba.Unreachable;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.omg.CORBA.IntHolder;
import sgaidl.InvalidParameterException;
import sgaidl.JOB_CONTROL_ACTIONS;
import sgaidl.MissingParameterException;
import sgaidl.SGAAlreadyRegisteredException;
import sgaidl.SGAControlAction;
import sgaidl.SGAProperties;
import sgaidl.SGA_CONTROL_ACTIONS;
import sgaidl.SGA_NAME;
import sgaidl.SGA_NODE_PLATFORM_ID;
import sgaidl.SystemException;

/**
 * One configured SGA on a {@link MockServer}. A plugin can be stopped and started again; a daemon
 * comes and goes by itself.
 */
public final class Sga {
  private static final String UPDATE_INTERVAL = "csbase_machine_time_seconds";
  private static final Duration DEFAULT_UPDATE_INTERVAL = Duration.ofSeconds(60);
  private static final Duration REGISTRATION_LIMIT = Duration.ofSeconds(30);

  private final Host host;
  private final @Nullable String connector;
  private final Properties settings;
  private final Properties understood;
  private final Commands commands;
  private final Object lifeCycle = new Object();
  private volatile SgaService service;
  private volatile @Nullable ISGADaemon daemon;
  private @Nullable ISGADataTransfer transfer;
  private @Nullable SgaService transferConfiguredFor;

  /** With no {@code connector} it is a daemon, and the settings hold only its name. */
  Sga(Host host, @Nullable String connector, Properties settings) throws IOException {
    this.host = host;
    this.connector = connector;
    this.settings = copy(settings);
    this.understood = new Settings(settings).properties();
    this.commands = new Commands(host, this);
    commands.recover();
    this.service = newService();
  }

  /** Makes a new instance of the plugin, starts it, and waits until it has registered. */
  public void start() throws IOException, SGADaemonException, InterruptedException {
    if (connector == null) {
      throw new IllegalStateException("The daemon " + name() + " starts by itself");
    }
    synchronized (lifeCycle) {
      if (daemon != null) {
        throw new IllegalStateException("The SGA " + name() + " is already running");
      }
      service = newService();
      ISGADaemon created =
          host.plugins.create(PluginContainer.DAEMONS, connector, host.services(service));
      created.setProperties(copy(settings));
      if (!created.start()) {
        throw new SGADaemonException("The SGA " + name() + " answered false to start()");
      }
      daemon = created;
      if (!service.registration().awaitRegistered(REGISTRATION_LIMIT)) {
        host.violations.add(Rule.REGISTRATION, name() + " started but did not register");
        stop();
        throw new SGADaemonException("The SGA " + name() + " started but did not register");
      }
      commands.all().forEach(Command::fetchIfOwed);
    }
  }

  /** Stops the plugin, if it runs. Open commands wait for its next {@code commandRetrieved}. */
  public void stop() throws SGADaemonException {
    synchronized (lifeCycle) {
      ISGADaemon running = daemon;
      if (running == null) {
        return;
      }
      daemon = null;
      commands.open().forEach(command -> command.watch().reset());
      try {
        running.stop();
      } finally {
        service.stopped();
      }
    }
  }

  public void restart() throws IOException, SGADaemonException, InterruptedException {
    stop();
    start();
  }

  /**
   * Asks the SGA to shut down or restart. The call is one-way: {@link #isRegistered} and {@link
   * #registrations} show what came of it.
   */
  public void control(SGAControlAction action) {
    ISGADaemon running = daemon();
    try {
      running.control(action);
    } catch (Unreachable e) {
      throw e;
    } catch (RuntimeException e) {
      host.violations.add(Rule.CONTROL, action + " of " + name() + " threw " + e);
      throw e;
    }
  }

  /** The names of the actions that the SGA has registered for its commands. */
  public List<String> commandActions() {
    return sequence(JOB_CONTROL_ACTIONS.value);
  }

  /** The names of the actions that the SGA has registered for itself. */
  public List<String> sgaActions() {
    return sequence(SGA_CONTROL_ACTIONS.value);
  }

  /** Drops the registration without telling the SGA, as a CSGrid that timed it out would. */
  public void forget() {
    service.forget();
  }

  /**
   * Writes the script and, if the SGA names a transfer plugin, copies it to a new sandbox with the
   * program and the inputs. Runs nothing.
   */
  public Command prepare(CommandRequest request) throws IOException, SGADataTransferException {
    Map<String, String> registered = properties();
    Delivery delivery = Delivery.of(registered);
    String root = delivery == Delivery.SHARED_DISK ? null : registered.get(ISGADataTransfer.ROOT);
    String platform = nodes().get(0).getOrDefault(SGA_NODE_PLATFORM_ID.value, "any");
    String id = Commands.newId(request.project);
    Sandbox sandbox = new Sandbox(host, id, request, delivery, root, platform);
    synchronized (host.submission) {
      sandbox.writeScript();
      if (delivery == Delivery.TRANSFER_PLUGIN) {
        sandbox.send(transfer());
      } else if (delivery == Delivery.FILE_MAPS) {
        sandbox.mapFiles();
      }
    }
    return commands.add(id, sandbox);
  }

  /** Prepares a command and executes it. */
  public Command submit(CommandRequest request)
      throws IOException, SGADataTransferException, SystemException, MissingParameterException {
    Command command = prepare(request);
    command.execute();
    return command;
  }

  public String name() {
    return understood.getProperty(SGA_NAME.value, String.valueOf(connector)).trim();
  }

  /** The running plugin itself, or what forwards to a daemon. */
  public ISGADaemon daemon() {
    ISGADaemon running = daemon;
    if (running == null) {
      throw new IllegalStateException("The SGA " + name() + " is stopped");
    }
    return running;
  }

  /** The transfer plugin that the SGA named, given the SGA's registered properties. */
  public synchronized ISGADataTransfer transfer() throws IOException {
    SgaService current = service;
    Map<String, String> registered = current.registration().properties();
    ISGADataTransfer plugin = transfer;
    if (plugin == null) {
      String mechanism = registered.get(ISGADataTransfer.TRANSFER_NAME_PROPERTY);
      if (mechanism == null) {
        throw new IllegalStateException("The SGA " + name() + " names no transfer plugin");
      }
      plugin = host.plugins.create(PluginContainer.TRANSFERS, mechanism, host.services(current));
      transfer = plugin;
    }
    // A restarted SGA has no properties until it registers, so the old ones serve until then.
    if (!current.equals(transferConfiguredFor) && !registered.isEmpty()) {
      Properties properties = new Properties();
      registered.forEach(properties::setProperty);
      plugin.setSGAProperties(properties);
      transferConfiguredFor = current;
    }
    return plugin;
  }

  public boolean isRegistered() {
    return service.registration().isRegistered();
  }

  /** How many times the SGA has registered since it last started. */
  public int registrations() {
    return service.registration().count();
  }

  /** The SGA's properties, as last registered or updated. */
  public Map<String, String> properties() {
    return service.registration().properties();
  }

  public List<Map<String, String>> nodes() {
    return service.registration().nodes();
  }

  /** The ids in the last {@code commandRetrieved}. */
  public List<String> retrieved() {
    return service.retrieved();
  }

  /** Every command prepared on this folder so far, in order, less those taken as done. */
  public List<Command> commands() {
    return commands.all();
  }

  /** Any command that was prepared on this folder. */
  public Optional<Command> command(String id) {
    return Optional.ofNullable(commands.find(id));
  }

  /**
   * Gives the commands that are done and drops them from memory, so that a long run does not grow.
   * A late report of one is still judged, by its record in the folder.
   */
  public List<Command> takeDone() {
    return commands.takeDone();
  }

  ExpectedDaemon asExpected() {
    return new ExpectedDaemon() {
      @Override
      public @Nullable RemoteDaemon remote() {
        return Sga.this.remote();
      }

      @Override
      public void admit(RemoteDaemon caller, SGAProperties offered, IntHolder renewalSeconds)
          throws InvalidParameterException, SGAAlreadyRegisteredException {
        Sga.this.admit(caller, offered, renewalSeconds);
      }

      @Override
      public SgaService service() {
        return service;
      }
    };
  }

  private @Nullable RemoteDaemon remote() {
    ISGADaemon running = daemon;
    return running instanceof RemoteDaemon ? (RemoteDaemon) running : null;
  }

  /** Registers a daemon. A new one takes the place of one that no longer answers. */
  private void admit(RemoteDaemon caller, SGAProperties offered, IntHolder renewalSeconds)
      throws InvalidParameterException, SGAAlreadyRegisteredException {
    synchronized (lifeCycle) {
      RemoteDaemon known = remote();
      if (caller.equals(known)) {
        caller.heard();
        service.registerSGA(caller, name(), offered, renewalSeconds);
        return;
      }
      if (known != null && isRegistered() && known.answers()) {
        throw new SGAAlreadyRegisteredException(name() + " is already registered");
      }
      SgaService next =
          newService(
              Arrays.stream(offered.properties)
                  .filter(pair -> pair.key.equals(UPDATE_INTERVAL))
                  .map(pair -> pair.value)
                  .findFirst()
                  .orElse(""));
      next.registerSGA(caller, name(), offered, renewalSeconds);
      commands.open().forEach(command -> command.watch().reset());
      daemon = caller;
      service = next;
      commands.all().forEach(Command::fetchIfOwed);
    }
  }

  /** Forgets a command that the SGA has refused. */
  void discard(Command command) throws IOException {
    commands.remove(command.id());
    command.discard();
  }

  /** The host's periodic work. */
  void inspect() {
    if (daemon != null) {
      service.registration().checkLiveness();
      commands.open().forEach(Command::poll);
    }
  }

  private List<String> sequence(String key) {
    Map<String, String> registered = properties();
    List<String> values = new ArrayList<>();
    while (registered.containsKey(key + "." + (values.size() + 1))) {
      values.add(registered.get(key + "." + (values.size() + 1)));
    }
    return values;
  }

  private SgaService newService() {
    return newService(understood.getProperty(UPDATE_INTERVAL, "").trim());
  }

  private SgaService newService(String seconds) {
    // A malformed interval is left for the plugin to refuse.
    Duration interval =
        seconds.matches("\\d{1,8}")
            ? Duration.ofSeconds(Long.parseLong(seconds))
            : DEFAULT_UPDATE_INTERVAL;
    return new SgaService(host, name(), new Registration(host, name(), interval), commands);
  }

  private static Properties copy(Properties source) {
    Properties copy = new Properties();
    source.stringPropertyNames().forEach(key -> copy.setProperty(key, source.getProperty(key)));
    return copy;
  }
}
