package csgrid.cloud.server.client;

import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandDocument;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandPage;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.GraphView;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.bodies.DrainRequest;
import csgrid.cloud.server.api.bodies.ExtendRequest;
import csgrid.cloud.server.api.bodies.SubmitRequest;
import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.DrainState;
import csgrid.cloud.server.api.status.ReportAnswer;
import csgrid.cloud.server.api.status.ServerStatus;
import csgrid.cloud.server.client.Transport.Call;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** The service of a running server. Paths in its calls are the server's. */
public final class ServerClient implements CommandService {
  private final Transport server;

  public ServerClient(ServerAddress address) {
    this(new Transport(address));
  }

  ServerClient(Transport server) {
    this.server = server;
  }

  @Override
  public Accepted submit(Submission submission, List<CommandSpec> commands)
      throws ServiceException {
    return server.json(
        Call.post("submissions", new SubmitRequest(submission, commands)).once(), Accepted.class);
  }

  @Override
  public Accepted extend(String sweep, List<CommandSpec> commands) throws ServiceException {
    String route = "sweeps/" + Transport.encode(sweep) + "/commands";
    return server.json(Call.post(route, new ExtendRequest(commands)).once(), Accepted.class);
  }

  @Override
  public ServerStatus status() throws ServiceException {
    return server.json(Call.get("status"), ServerStatus.class);
  }

  @Override
  public CommandPage commands(CommandQuery query) throws ServiceException {
    return server.json(Call.post("commands", query), CommandPage.class);
  }

  @Override
  public CommandInfo command(String id) throws ServiceException {
    return server.json(Call.get(routeOf(id, "")), CommandInfo.class);
  }

  @Override
  public GraphView graph(String id, int limit) throws ServiceException {
    return server.json(Call.get(routeOf(id, "/graph?limit=" + limit)), GraphView.class);
  }

  @Override
  public FileList files(String id, FileList.Part part) throws ServiceException {
    return server.json(Call.get(routeOf(id, "/files" + queryOf(part))), FileList.class);
  }

  @Override
  public InputStream open(String id, FileList.Part part, String path) throws ServiceException {
    String route = routeOf(id, "/file" + queryOf(part) + "&path=" + Transport.encode(path));
    return server.exchange(Call.get(route), answer -> answer);
  }

  @Override
  public CommandDocument document(String id) throws ServiceException {
    throw new ServiceException(Kind.INVALID, "Ask /v1/tasks/" + id + " for a TES task's document");
  }

  @Override
  public Tally tally(TallyRequest request) throws ServiceException {
    return server.json(Call.post("tally", request), Tally.class);
  }

  @Override
  public Affected cancel(Selection selection) throws ServiceException {
    return server.json(Call.post("cancel", selection).once(), Affected.class);
  }

  @Override
  public Affected retry(Selection selection) throws ServiceException {
    return server.json(Call.post("retry", selection).once(), Affected.class);
  }

  @Override
  public Affected fetch(FetchRequest request) throws ServiceException {
    return server.json(Call.post("fetch", request).once(), Affected.class);
  }

  @Override
  public LogPiece log(LogRequest request) throws ServiceException {
    return server.json(Call.post("log", request), LogPiece.class);
  }

  @Override
  public DrainState drain(boolean draining) throws ServiceException {
    return server.json(Call.post("drain", new DrainRequest(draining)), DrainState.class);
  }

  @Override
  public ReportAnswer report(Map<String, String> query) throws ServiceException {
    StringJoiner route = new StringJoiner("&", "report?", "");
    query.forEach((key, value) -> route.add(Transport.encode(key) + "=" + Transport.encode(value)));
    return server.json(Call.get(route.toString()).once(), ReportAnswer.class);
  }

  /** Text that could not be an id would not stay one segment of the path. */
  static String routeOf(String id, String rest) throws ServiceException {
    if (!id.matches("[\\w@][\\w@.-]*")) {
      throw new ServiceException(
          Kind.NOT_FOUND, "There is no command '" + id + "'. 'sga status --all' lists them");
    }
    return "commands/" + id + rest;
  }

  private static String queryOf(FileList.Part part) {
    return "?part=" + part.name().toLowerCase(Locale.ROOT);
  }
}
