package csbase.server.plugin.service.sgaservice;

import java.util.Map;
import java.util.Properties;

/**
 * Moves files between the host and an SGA. Its public constructor takes an {@code IServiceManager}.
 *
 * <p>A path is an array of segments, and a segment may itself hold slashes. A local path is
 * absolute when its first segment is empty. A remote path is relative to the {@link #ROOT}
 * property.
 */
public interface ISGADataTransfer {
  /** The key of the folder where the SGA's nodes see remote paths. */
  String ROOT = "csbase_csfs_root_dir";

  /** The key under which an SGA names its transfer mechanism. */
  String TRANSFER_NAME_PROPERTY = "csbase_transfer_name";

  /** Receives the properties that the SGA registered. */
  void setSGAProperties(Properties properties);

  /** Copies a file or a whole folder to the SGA. */
  void copyTo(String[] local, String[] remote) throws SGADataTransferException;

  /** Copies a file or a whole folder from the SGA. */
  void copyFrom(String[] remote, String[] local) throws SGADataTransferException;

  void createDirectory(String[] remote) throws SGADataTransferException;

  void remove(String[] remote) throws SGADataTransferException;

  boolean checkExistence(String[] remote) throws SGADataTransferException;

  /** Maps the whole path of each file at or below {@code local} to its time in milliseconds. */
  Map<String[], Long> getLocalTimestamps(String[] local) throws SGADataTransferException;

  /** Maps the whole path of each file at or below {@code remote} to its time in milliseconds. */
  Map<String[], Long> getRemoteTimestamps(String[] remote) throws SGADataTransferException;

  String[] getProjectsRootPath() throws SGADataTransferException;

  String[] getAlgorithmsRootPath() throws SGADataTransferException;
}
