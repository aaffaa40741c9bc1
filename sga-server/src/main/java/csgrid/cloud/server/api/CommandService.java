package csgrid.cloud.server.api;

import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.DrainState;
import csgrid.cloud.server.api.status.ReportAnswer;
import csgrid.cloud.server.api.status.ServerStatus;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** All that a client can ask of a server, in its own process or over HTTP. It is thread-safe. */
public interface CommandService {
  /** Takes the project's snapshot and starts the first commands. They are on disk on return. */
  Accepted submit(Submission submission, List<CommandSpec> commands) throws ServiceException;

  /** Adds commands to a sweep, on the same snapshot. */
  Accepted extend(String sweep, List<CommandSpec> commands) throws ServiceException;

  ServerStatus status() throws ServiceException;

  CommandPage commands(CommandQuery query) throws ServiceException;

  /** One command. A whole id costs a single look-up. */
  CommandInfo command(String id) throws ServiceException;

  /** A sweep's or graph's commands, or all that edges connect with a command: at most the limit. */
  GraphView graph(String id, int limit) throws ServiceException;

  /** Lists at most {@link ApiLimits#IDS_PER_CALL} of a command's files. */
  FileList files(String id, FileList.Part part) throws ServiceException;

  /** Reads one of those files. The caller closes the stream. */
  InputStream open(String id, FileList.Part part, String path) throws ServiceException;

  /** Only for a command that has a document, and only within the server's own process. */
  default CommandDocument document(String id) throws ServiceException {
    throw new ServiceException(
        ServiceException.Kind.NOT_FOUND, "A task's document is read through the TES API");
  }

  /** Counts the commands, once their number of ended ones has changed or the wait is over. */
  Tally tally(TallyRequest request) throws ServiceException;

  /** Terminates those that are open. If an id is unknown, nothing is cancelled. */
  Affected cancel(Selection selection) throws ServiceException;

  /** Runs again those that ended without success, on a new snapshot. They keep their ids. */
  Affected retry(Selection selection) throws ServiceException;

  /** Writes the files of ended commands. Those that stay unfetched say why. */
  Affected fetch(FetchRequest request) throws ServiceException;

  LogPiece log(LogRequest request) throws ServiceException;

  DrainState drain(boolean draining) throws ServiceException;

  /** Takes the parameters of the status page's report: by, since, until and format. */
  ReportAnswer report(Map<String, String> query) throws ServiceException;
}
