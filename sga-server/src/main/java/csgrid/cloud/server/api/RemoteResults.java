package csgrid.cloud.server.api;

import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.server.api.files.PathProblem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the server's side of a remote client needs, since that client writes its results itself. */
public interface RemoteResults {
  /**
   * What should be written to the project now; all of the command's changes once nothing is owed.
   * Ask for owed commands in the order in which they ended, and report each before asking for the
   * next that has a path in common with it.
   */
  Changes changes(String id) throws ServiceException;

  /**
   * The client has written the changes. A report for an earlier run changes nothing.
   *
   * @param attempts the command's, when its changes were asked for
   * @param left what could not be written. With any, the command is unfetched
   * @param into the folder that took them, if it was not the project
   */
  void written(String id, int attempts, List<PathProblem> left, @Nullable String into)
      throws ServiceException;

  /** The submission of a command or sweep, without the values of its secrets. */
  Submission submission(String id) throws ServiceException;
}
