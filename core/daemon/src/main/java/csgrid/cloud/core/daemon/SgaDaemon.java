package csgrid.cloud.core.daemon;

import csbase.server.plugin.service.IServiceManager;
import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csbase.server.plugin.service.sgaservice.ISGAService;
import csbase.server.plugin.service.sgaservice.SGADaemonException;
import csgrid.cloud.core.Backend;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.needs.Requester;
import csgrid.cloud.core.needs.Software;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sgaidl.InvalidPathException;
import sgaidl.MissingParameterException;
import sgaidl.Pair;
import sgaidl.PathNotFoundException;
import sgaidl.SGACommand;
import sgaidl.SGAControlAction;
import sgaidl.SGAPath;
import sgaidl.SystemException;

/** The life cycle and the contract's methods, shared by every kind of SGA. It can be restarted. */
public class SgaDaemon implements ISGADaemon {
  private static final Logger LOG = LoggerFactory.getLogger(SgaDaemon.class);

  private final IServiceManager services;
  private final Function<Settings, Platform> platforms;
  private final AtomicReference<@Nullable Resources> started = new AtomicReference<>();
  private final OneWayCalls controls = new OneWayCalls();
  private volatile Properties properties = new Properties();
  private volatile @Nullable Session session;
  private volatile String @Nullable [] configKeys;
  private volatile String @Nullable [] infoKeys;

  public SgaDaemon(IServiceManager services, Function<Settings, Platform> platforms) {
    this.services = services;
    this.platforms = platforms;
  }

  @Override
  public void setProperties(Properties given) {
    properties = (Properties) given.clone();
  }

  @Override
  public boolean start() throws SGADaemonException {
    controls.awaitIdle();
    begin();
    return true;
  }

  @Override
  public void stop() {
    controls.awaitIdle();
    end();
  }

  @Override
  public SGACommand executeCommand(
      @Nullable String command, @Nullable String commandId, Pair @Nullable [] extraParams)
      throws MissingParameterException, SystemException {
    Session current = session;
    if (current == null) {
      throw new SystemException("The SGA is not running");
    }
    try {
      Map<String, String> parameters = Pairs.toMap(extraParams);
      Task task = current.files.prepare(command, commandId, parameters);
      Requester user = HostLayout.requester(task);
      String program = HostLayout.program(task);
      OpenBackend backend = current.backend;
      Needs needs = backend.needs(user, program, parameters);
      Software software = backend.software(user, program, parameters, backend.sharedFolders());
      software.warnings().forEach(warning -> LOG.warn("Command {}: {}", commandId, warning));
      return current.commands.submit(software.applyTo(task), needs);
    } catch (IOException | SettingsException | RuntimeException e) {
      // The exception's text does not cross IIOP, so the log must have it.
      LOG.error("Command {} is refused: {}", commandId, e.getMessage());
      SystemException refusal = new SystemException(e.getMessage());
      refusal.initCause(e);
      throw refusal;
    }
  }

  @Override
  public SGAPath getPath(@Nullable String path) throws InvalidPathException, PathNotFoundException {
    return files().describe(path);
  }

  @Override
  public SGAPath[] getPaths(@Nullable String root)
      throws InvalidPathException, PathNotFoundException {
    return files().list(root);
  }

  @Override
  public void ping() {
    if (session == null) {
      throw new org.omg.CORBA.TRANSIENT("The SGA is not running");
    }
  }

  @Override
  public void setDefaultConfigKeys(String @Nullable [] keys) {
    configKeys = keys;
    Optional.ofNullable(session).ifPresent(current -> current.advertisement.includeInSga(keys));
  }

  @Override
  public void setDefaultInfoKeys(String @Nullable [] keys) {
    infoKeys = keys;
    Optional.ofNullable(session).ifPresent(current -> current.advertisement.includeInNode(keys));
  }

  /** The call is one-way: it returns at once, and the log is the only place for a failure. */
  @Override
  public void control(SGAControlAction action) {
    boolean restart = action.value() == SGAControlAction._RESTART;
    controls.run(
        () -> {
          LOG.info("The host asks for {}", action);
          if (end() && restart) {
            try {
              begin();
            } catch (SGADaemonException e) {
              LOG.error("{}", e.getMessage());
            }
          }
        });
  }

  private void begin() throws SGADaemonException {
    Resources resources = new Resources();
    if (!started.compareAndSet(null, resources)) {
      return;
    }
    try {
      open(resources);
    } catch (SettingsException e) {
      end();
      throw new SGADaemonException("The SGA cannot start. " + e.getMessage());
    } catch (IOException | SGADaemonException | RuntimeException e) {
      LOG.error("The SGA cannot start. {}", e.getMessage());
      end();
      throw new SGADaemonException("The SGA cannot start. " + e.getMessage(), e);
    }
  }

  /** Says whether it was running. */
  private boolean end() {
    Resources resources = started.getAndSet(null);
    session = null;
    if (resources != null) {
      resources.close();
    }
    return resources != null;
  }

  private void open(Resources resources) throws SettingsException, IOException, SGADaemonException {
    BackendSetup setup = new BackendSetup(properties, platforms);
    HostSettings host = setup.host();
    Object service = services.getService("SGAService");
    if (!(service instanceof ISGAService)) {
      throw new SGADaemonException("The host has no SGAService");
    }
    OpenBackend opened = setup.open(resources);
    Backend backend = opened.backend();
    Map<String, String> registered = new HashMap<>(opened.parts().transferProperties());
    registered.put(
        HostLayout.COPIES_PROJECTS, Boolean.toString(opened.parts().files().copiesProjects()));
    opened.page().ifPresent(page -> registered.putAll(page.registration()));
    Advertisement advertisement =
        new Advertisement(host, setup.given(), registered, backend::capacity);
    advertisement.includeInSga(configKeys);
    advertisement.includeInNode(infoKeys);
    HostCommands commands =
        resources.add(new HostCommands((ISGAService) service, this, host, advertisement, backend));
    // The host may call as soon as it has the registration.
    session =
        new Session(
            commands,
            new RemoteFiles(host.rootFolder(), opened.parts().files()),
            opened,
            advertisement);
    commands.start();
  }

  private RemoteFiles files() throws InvalidPathException {
    return Optional.ofNullable(session)
        .orElseThrow(() -> new InvalidPathException("The SGA is not running"))
        .files;
  }

  private static final class Session {
    final HostCommands commands;
    final RemoteFiles files;
    final OpenBackend backend;
    final Advertisement advertisement;

    Session(
        HostCommands commands,
        RemoteFiles files,
        OpenBackend backend,
        Advertisement advertisement) {
      this.backend = backend;
      this.commands = commands;
      this.files = files;
      this.advertisement = advertisement;
    }
  }
}
