package csgrid.cloud.server.remote;

import csgrid.cloud.server.api.RemoteResults;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.files.Upload;
import csgrid.cloud.store.project.TreeReceiver;

/** The calls that carry files to a remote server, and results back. */
public interface FileCalls extends TreeReceiver, RemoteResults {
  /** Names the trees of an upload, or adds to them. */
  void save(String id, Upload upload) throws ServiceException;
}
