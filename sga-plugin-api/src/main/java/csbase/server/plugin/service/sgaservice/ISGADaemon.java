package csbase.server.plugin.service.sgaservice;

import java.util.Properties;
import sgaidl.SGADaemonOperations;

/** An SGA that runs inside the host. Its public constructor takes an {@code IServiceManager}. */
public interface ISGADaemon extends SGADaemonOperations {
  /** Called before {@link #start}. */
  void setProperties(Properties properties);

  /** Starts the SGA, which registers itself with {@link ISGAService}. */
  boolean start() throws SGADaemonException;

  void stop() throws SGADaemonException;
}
