package csgrid.cloud.mock;

import static org.assertj.core.api.Assertions.assertThat;

import csbase.server.plugin.service.IServiceManager;
import csbase.server.plugin.service.sgaservice.ISGADaemon;
import csbase.server.plugin.service.sgaservice.ISGAService;
import csbase.server.plugin.service.sgaservice.SGADaemonCommand;
import csbase.server.plugin.service.sgaservice.SGADaemonException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.omg.CORBA.IntHolder;
import org.omg.CORBA.UserException;
import sgaidl.ActionNotSupportedException;
import sgaidl.COMMAND_EXEC_HOST;
import sgaidl.COMMAND_STATE;
import sgaidl.CompletedCommandInfo;
import sgaidl.JobControlAction;
import sgaidl.Pair;
import sgaidl.PathNotFoundException;
import sgaidl.RunningCommandInfo;
import sgaidl.SGACommand;
import sgaidl.SGAControlAction;
import sgaidl.SGAPath;
import sgaidl.SGAProperties;
import sgaidl.SystemException;

/** An SGA that registers its settings and then does only what a test tells it to. */
public class PuppetSga implements ISGADaemon {
  static final String NAME = "puppet";
  static final CompletedCommandInfo TIMES = new CompletedCommandInfo(3, 2, 1);

  final IServiceManager services;
  final ISGAService host;
  final Map<String, Job> jobs = new ConcurrentHashMap<>();
  final Map<String, String> properties = new HashMap<>();
  final IntHolder renewal = new IntHolder();
  volatile Action duringExecute = id -> {};
  volatile boolean stopped;

  public PuppetSga(IServiceManager services) {
    this.services = services;
    this.host = (ISGAService) services.getService("SGAService");
  }

  static Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("csbase_sga_name", NAME);
    settings.setProperty("csbase_machine_time_seconds", "10");
    settings.setProperty("csbase_file_separator", "/");
    for (String kind : List.of("project", "algorithm", "sandbox")) {
      settings.setProperty("csbase_" + kind + "_root_directory", "/" + kind);
    }
    return settings;
  }

  SGAProperties description() {
    Pair[] node = {
      new Pair("csbase_name", "node"),
      new Pair("csbase_platform_id", "Linux64"),
      new Pair("csbase_num_processors", "1"),
      new Pair("csbase_memory_ram_info_mb", "1024")
    };
    return new SGAProperties(Dictionaries.toPairs(properties), new Pair[][] {node});
  }

  void register() throws UserException {
    host.registerSGA(this, NAME, description(), renewal);
  }

  Job job(Command command) {
    return jobs.get(command.id());
  }

  /** Runs the command line in a shell, then reports it. */
  void run(Command command) throws Exception {
    Process shell = new ProcessBuilder("/bin/sh", "-c", job(command).line).start();
    assertThat(shell.waitFor()).as(new String(shell.getErrorStream().readAllBytes())).isZero();
    assertThat(complete(command.id())).isTrue();
  }

  boolean complete(String id) throws UserException {
    return host.commandCompleted(NAME, new Job("", Map.of()), id, TIMES);
  }

  @Override
  public void setProperties(Properties settings) {
    settings.stringPropertyNames().forEach(key -> properties.put(key, settings.getProperty(key)));
  }

  @Override
  public boolean start() throws SGADaemonException {
    try {
      register();
      return true;
    } catch (UserException e) {
      throw new SGADaemonException(e);
    }
  }

  @Override
  public void stop() {
    stopped = true;
  }

  @Override
  public SGACommand executeCommand(String line, String id, Pair[] parameters)
      throws SystemException {
    try {
      duringExecute.accept(id);
    } catch (Exception e) {
      throw (SystemException) new SystemException().initCause(e);
    }
    Job job =
        new Job(line, Dictionaries.read(parameters, "extraParams", new Violations(breach -> {})));
    jobs.put(id, job);
    return job;
  }

  @Override
  public SGAPath getPath(String path) throws PathNotFoundException {
    throw new PathNotFoundException();
  }

  @Override
  public SGAPath[] getPaths(String root) throws PathNotFoundException {
    throw new PathNotFoundException();
  }

  @Override
  public void ping() {}

  @Override
  public void setDefaultConfigKeys(String[] keys) {}

  @Override
  public void setDefaultInfoKeys(String[] keys) {}

  @Override
  public void control(SGAControlAction action) {
    try {
      host.unregisterSGA(this, NAME);
      if (action.equals(SGAControlAction.RESTART)) {
        register();
      }
    } catch (UserException e) {
      throw new IllegalStateException(e);
    }
  }

  interface Action {
    void accept(String commandId) throws Exception;
  }

  static final class Job extends SGADaemonCommand {
    private static final long serialVersionUID = 1L;

    final String line;
    final Map<String, String> parameters;
    final List<JobControlAction> controls = new CopyOnWriteArrayList<>();
    private volatile Pair[] progress;

    Job(String line, Map<String, String> parameters) {
      this.line = line;
      this.parameters = parameters;
      show("WAITING", "");
    }

    void show(String state, String node) {
      progress =
          new Pair[] {
            new Pair(COMMAND_STATE.value, state), new Pair(COMMAND_EXEC_HOST.value, node)
          };
    }

    @Override
    public RunningCommandInfo getRunningCommandInfo() {
      return new RunningCommandInfo(new Pair[][] {progress}, new Pair[0]);
    }

    @Override
    public void control(JobControlAction action, String child) throws ActionNotSupportedException {
      if (action.equals(JobControlAction.HOLD)) {
        throw new ActionNotSupportedException();
      }
      controls.add(action);
    }
  }
}
