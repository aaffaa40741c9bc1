package csbase.server.plugin.service.sgaservice;

import org.omg.CORBA.IntHolder;
import sgaidl.CompletedCommandInfo;
import sgaidl.InvalidCommandException;
import sgaidl.InvalidParameterException;
import sgaidl.InvalidSGAException;
import sgaidl.NoPermissionException;
import sgaidl.RetrievedInfo;
import sgaidl.SGAAlreadyRegisteredException;
import sgaidl.SGACommandOperations;
import sgaidl.SGADaemonOperations;
import sgaidl.SGANotRegisteredException;
import sgaidl.SGAProperties;

/**
 * The host as an SGA sees it. A false answer means that the host has forgotten the SGA, which must
 * register again and repeat the call.
 */
public interface ISGAService {
  /** Registers an SGA. The holder receives the seconds between {@link #isRegistered} calls. */
  boolean registerSGA(
      SGADaemonOperations sga, String name, SGAProperties properties, IntHolder renewalSeconds)
      throws InvalidParameterException, NoPermissionException, SGAAlreadyRegisteredException;

  void unregisterSGA(SGADaemonOperations sga, String name)
      throws NoPermissionException, SGANotRegisteredException;

  boolean isRegistered(SGADaemonOperations sga, String name)
      throws InvalidSGAException, NoPermissionException;

  /** Due every {@code csbase_machine_time_seconds}; the host declares a silent SGA down. */
  boolean updateSGAInfo(SGADaemonOperations sga, String name, SGAProperties properties)
      throws InvalidParameterException, NoPermissionException, SGANotRegisteredException;

  boolean commandCompleted(
      String name, SGACommandOperations command, String commandId, CompletedCommandInfo info)
      throws InvalidSGAException, NoPermissionException, InvalidCommandException;

  boolean commandLost(String name, String commandId)
      throws InvalidSGAException, NoPermissionException, InvalidCommandException;

  /** Lists, after each registration, the commands that the SGA still holds. */
  boolean commandRetrieved(String name, RetrievedInfo[] commands)
      throws InvalidSGAException, NoPermissionException, InvalidCommandException;

  String[] mandatorySGAProperties();

  String[] mandatorySGANodeProperties();
}
