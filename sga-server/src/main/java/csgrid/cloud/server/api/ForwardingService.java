package csgrid.cloud.server.api;

import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.ServerStatus;
import java.io.InputStream;

/** Passes on the calls that only read. A subclass must say what each of the others does. */
public abstract class ForwardingService implements CommandService {
  private final CommandService next;

  protected ForwardingService(CommandService next) {
    this.next = next;
  }

  @Override
  public ServerStatus status() throws ServiceException {
    return next.status();
  }

  @Override
  public CommandPage commands(CommandQuery query) throws ServiceException {
    return next.commands(query);
  }

  @Override
  public CommandInfo command(String id) throws ServiceException {
    return next.command(id);
  }

  @Override
  public GraphView graph(String id, int limit) throws ServiceException {
    return next.graph(id, limit);
  }

  @Override
  public FileList files(String id, FileList.Part part) throws ServiceException {
    return next.files(id, part);
  }

  @Override
  public InputStream open(String id, FileList.Part part, String path) throws ServiceException {
    return next.open(id, part, path);
  }

  @Override
  public CommandDocument document(String id) throws ServiceException {
    return next.document(id);
  }

  @Override
  public Tally tally(TallyRequest request) throws ServiceException {
    return next.tally(request);
  }

  @Override
  public LogPiece log(LogRequest request) throws ServiceException {
    return next.log(request);
  }
}
