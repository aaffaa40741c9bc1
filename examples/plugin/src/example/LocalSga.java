package example;

import csbase.server.plugin.service.IServiceManager;
import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csbase.server.plugin.service.sgaservice.ISGAService;
import csbase.server.plugin.service.sgaservice.SGADaemonException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.omg.CORBA.IntHolder;
import org.omg.CORBA.UserException;
import sgaidl.CompletedCommandInfo;
import sgaidl.InvalidPathException;
import sgaidl.MissingParameterException;
import sgaidl.Pair;
import sgaidl.RetrievedInfo;
import sgaidl.SGACommand;
import sgaidl.SGAControlAction;
import sgaidl.SGAPath;
import sgaidl.SGAProperties;
import sgaidl.SystemException;

/** An SGA that runs each command at once, on the server itself. */
public final class LocalSga implements ISGADaemon {
  private static final Logger LOG = Logger.getLogger(LocalSga.class.getName());
  private static final String OUTPUT_PATH = "csbase_command_output_path";

  private final ISGAService host;
  private final Map<String, LocalCommand> unreported = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private Properties settings = new Properties();
  private String name = "";

  public LocalSga(IServiceManager services) {
    host = (ISGAService) services.getService("SGAService");
  }

  @Override
  public void setProperties(Properties properties) {
    settings = properties;
    name = properties.getProperty("csbase_sga_name", "local");
  }

  @Override
  public boolean start() throws SGADaemonException {
    try {
      register();
    } catch (UserException e) {
      throw new SGADaemonException("The host refused the SGA " + name, e);
    }
    timer.scheduleWithFixedDelay(this::keepInTouch, 1, 1, TimeUnit.SECONDS);
    return true;
  }

  @Override
  public void stop() throws SGADaemonException {
    timer.shutdown();
    unreported.values().forEach(LocalCommand::terminate);
    try {
      timer.awaitTermination(1, TimeUnit.MINUTES);
      host.unregisterSGA(this, name);
    } catch (UserException | InterruptedException e) {
      throw new SGADaemonException("Cannot unregister the SGA " + name, e);
    }
  }

  @Override
  public SGACommand executeCommand(String line, String id, Pair[] parameters)
      throws MissingParameterException, SystemException {
    Pair output =
        Arrays.stream(parameters)
            .filter(pair -> pair.key.equals(OUTPUT_PATH))
            .findFirst()
            .orElseThrow(() -> new MissingParameterException(new String[] {OUTPUT_PATH}));
    try {
      LocalCommand command = new LocalCommand(line, new File(output.value));
      unreported.put(id, command);
      return command;
    } catch (IOException e) {
      LOG.log(Level.SEVERE, "Cannot start " + id, e);
      throw new SystemException();
    }
  }

  private void register() throws UserException {
    host.registerSGA(this, name, describe(), new IntHolder());
    host.commandRetrieved(
        name,
        unreported.entrySet().stream()
            .map(entry -> new RetrievedInfo(entry.getKey(), entry.getValue()))
            .toArray(RetrievedInfo[]::new));
  }

  private void keepInTouch() {
    try {
      if (!host.isRegistered(this, name)) {
        register();
      }
      host.updateSGAInfo(this, name, describe());
      for (Map.Entry<String, LocalCommand> entry : unreported.entrySet()) {
        CompletedCommandInfo unknownTimes = new CompletedCommandInfo(-1, -1, -1);
        if (entry.getValue().hasEnded()
            && host.commandCompleted(name, entry.getValue(), entry.getKey(), unknownTimes)) {
          unreported.remove(entry.getKey());
        }
      }
    } catch (UserException | RuntimeException e) {
      LOG.log(Level.WARNING, "A call to the host failed, and will be repeated", e);
    }
  }

  private SGAProperties describe() {
    List<Pair> sga = new ArrayList<>();
    sga.add(new Pair("csbase_job_control_actions.1", "TERMINATE"));
    for (String key : host.mandatorySGAProperties()) {
      sga.add(new Pair(key, settings.getProperty(key, "/")));
    }
    Pair[] node = {
      new Pair("csbase_name", name),
      new Pair("csbase_platform_id", settings.getProperty("csbase_platform_id", "Linux")),
      new Pair("csbase_num_processors", String.valueOf(Runtime.getRuntime().availableProcessors())),
      new Pair("csbase_memory_ram_info_mb", "-1")
    };
    return new SGAProperties(sga.toArray(new Pair[0]), new Pair[][] {node});
  }

  @Override
  public SGAPath getPath(String path) throws InvalidPathException {
    throw new InvalidPathException("This SGA does not show its files");
  }

  @Override
  public SGAPath[] getPaths(String root) throws InvalidPathException {
    throw new InvalidPathException("This SGA does not show its files");
  }

  @Override
  public void control(SGAControlAction action) {
    LOG.warning("This SGA offers no control actions");
  }

  @Override
  public void ping() {}

  @Override
  public void setDefaultConfigKeys(String[] keys) {}

  @Override
  public void setDefaultInfoKeys(String[] keys) {}
}
