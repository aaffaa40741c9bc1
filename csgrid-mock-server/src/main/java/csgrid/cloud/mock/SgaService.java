package csgrid.cloud.mock;

import csbase.server.plugin.service.IService;
import csbase.server.plugin.service.sgaservice.ISGAService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.omg.CORBA.IntHolder;
import sgaidl.CompletedCommandInfo;
import sgaidl.InvalidCommandException;
import sgaidl.InvalidParameterException;
import sgaidl.RetrievedInfo;
import sgaidl.SGAAlreadyRegisteredException;
import sgaidl.SGACommandOperations;
import sgaidl.SGADaemonOperations;
import sgaidl.SGANotRegisteredException;
import sgaidl.SGAProperties;

/** The host's {@code SGAService}, as seen by one run of one SGA. It never calls a plugin back. */
final class SgaService implements IService, ISGAService {
  private final Host host;
  private final String sgaName;
  private final Registration registration;
  private final Commands commands;

  /** Commands that were open when the SGA was last stopped or forgotten. */
  private final Set<Command> awaited = ConcurrentHashMap.newKeySet();

  private volatile boolean stopped;
  private volatile List<String> retrieved = Collections.emptyList();

  SgaService(Host host, String sgaName, Registration registration, Commands commands) {
    this.host = host;
    this.sgaName = sgaName;
    this.registration = registration;
    this.commands = commands;
    awaited.addAll(commands.open());
  }

  Registration registration() {
    return registration;
  }

  List<String> retrieved() {
    return retrieved;
  }

  void forget() {
    List<Command> open = commands.open();
    // Under the lock, so that no commandRetrieved from before is held to the new list.
    synchronized (awaited) {
      registration.drop();
      awaited.addAll(open);
    }
  }

  void stopped() {
    stopped = true;
    registration.drop();
  }

  @Override
  public boolean registerSGA(
      SGADaemonOperations sga, String name, SGAProperties properties, IntHolder renewalSeconds)
      throws InvalidParameterException, SGAAlreadyRegisteredException {
    if (sga == null || renewalSeconds == null) {
      host.violations.add(Rule.NO_NULLS, "registerSGA was given a null SGA or holder");
      throw new InvalidParameterException("The SGA and the holder must not be null");
    }
    if (!mayCall("registerSGA", name)) {
      throw new InvalidParameterException("No running SGA is named " + name);
    }
    renewalSeconds.value = host.renewalSeconds;
    registration.register(properties);
    return true;
  }

  @Override
  public void unregisterSGA(SGADaemonOperations sga, String name) throws SGANotRegisteredException {
    if (!mayCall("unregisterSGA", name) || !registration.drop()) {
      throw new SGANotRegisteredException(name + " is not registered");
    }
    // An SGA that restarts by itself must retrieve its commands like any other.
    forget();
    commands.open().forEach(command -> command.watch().reset());
  }

  @Override
  public boolean isRegistered(SGADaemonOperations sga, String name) {
    return mayCall("isRegistered", name) && registration.renew();
  }

  @Override
  public boolean updateSGAInfo(SGADaemonOperations sga, String name, SGAProperties properties)
      throws InvalidParameterException, SGANotRegisteredException {
    if (!mayCall("updateSGAInfo", name)) {
      throw new SGANotRegisteredException(name + " is not registered");
    }
    registration.update(properties);
    return true;
  }

  @Override
  public boolean commandCompleted(
      String name, SGACommandOperations handle, String commandId, CompletedCommandInfo info)
      throws InvalidCommandException {
    if (!mayReport("commandCompleted", name)) {
      return false;
    }
    if (handle == null || info == null) {
      host.violations.add(Rule.NO_NULLS, "commandCompleted was given a null for " + commandId);
      throw new InvalidCommandException("The command and its times must not be null");
    }
    Command command = find("commandCompleted", commandId);
    if (command != null) {
      command.completed(info);
    }
    return true;
  }

  @Override
  public boolean commandLost(String name, String commandId) throws InvalidCommandException {
    if (!mayReport("commandLost", name)) {
      return false;
    }
    Command command = find("commandLost", commandId);
    if (command != null) {
      command.lost();
    }
    return true;
  }

  @Override
  public boolean commandRetrieved(String name, RetrievedInfo[] survivors)
      throws InvalidCommandException {
    if (survivors == null
        || Arrays.stream(survivors).anyMatch(info -> info == null || info.cmdRef == null)) {
      host.violations.add(Rule.NO_NULLS, "commandRetrieved was given a null");
      throw new InvalidCommandException("The retrieved commands must not be null");
    }
    synchronized (awaited) {
      if (!mayReport("commandRetrieved", name)) {
        return false;
      }
      List<String> ids = new ArrayList<>();
      for (RetrievedInfo survivor : survivors) {
        ids.add(survivor.cmdId);
        Command command = find("commandRetrieved", survivor.cmdId);
        if (command != null) {
          command.retrieved(survivor.cmdRef);
          awaited.remove(command);
        }
      }
      retrieved = Collections.unmodifiableList(ids);
      awaited.forEach(Command::notRetrieved);
      awaited.clear();
      return true;
    }
  }

  @Override
  public String[] mandatorySGAProperties() {
    return host.mandatoryProperties.toArray(new String[0]);
  }

  @Override
  public String[] mandatorySGANodeProperties() {
    return host.mandatoryNodeProperties.toArray(new String[0]);
  }

  /** Null for a command of an earlier host, where those are allowed. */
  private @Nullable Command find(String call, String commandId) throws InvalidCommandException {
    Command command = commands.find(commandId);
    if (command == null && !host.allowsEarlierCommands) {
      host.violations.add(Rule.KNOWN_COMMAND, call + " named the unknown command " + commandId);
      throw new InvalidCommandException("There is no command " + commandId);
    }
    return command;
  }

  private boolean mayReport(String call, String name) {
    return mayCall(call, name) && registration.isRegistered();
  }

  private boolean mayCall(String call, String name) {
    if (stopped) {
      host.violations.add(Rule.QUIET_AFTER_STOP, sgaName + " called " + call + " after stop()");
      return false;
    }
    if (!sgaName.equals(name)) {
      host.violations.add(Rule.REGISTRATION, sgaName + " called " + call + " as '" + name + "'");
      return false;
    }
    return true;
  }
}
