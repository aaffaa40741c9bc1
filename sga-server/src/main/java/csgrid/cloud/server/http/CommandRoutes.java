package csgrid.cloud.server.http;

import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.bodies.DrainRequest;
import csgrid.cloud.server.api.bodies.ExtendRequest;
import csgrid.cloud.server.api.bodies.SubmitRequest;
import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.sga.LogFiles;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** The routes of {@link CommandService}. */
public final class CommandRoutes implements RoutePackage {
  private static final int USUAL_GRAPH_LIMIT = 1_000;

  private interface Action<T> {
    Object apply(CommandService service, T request) throws ServiceException;
  }

  @Override
  public void addTo(RoutesConfig routes) {
    routes.post("/v1/submissions", CommandRoutes::submit);
    routes.post("/v1/sweeps/{id}/commands", CommandRoutes::extend);
    routes.get("/v1/status", call -> Calls.write(call, Calls.commands(call).status()));
    routes.post("/v1/commands", json(CommandQuery.class, CommandService::commands));
    routes.post("/v1/tally", json(TallyRequest.class, CommandService::tally));
    routes.post("/v1/cancel", json(Selection.class, CommandService::cancel));
    routes.post("/v1/retry", json(Selection.class, CommandService::retry));
    routes.post("/v1/fetch", json(FetchRequest.class, CommandService::fetch));
    routes.post("/v1/log", json(LogRequest.class, CommandService::log));
    routes.post(
        "/v1/drain",
        json(DrainRequest.class, (service, request) -> service.drain(request.draining())));
    routes.get(
        "/v1/report", call -> Calls.write(call, Calls.commands(call).report(Calls.query(call))));
    routes.get(
        "/v1/commands/{id}",
        call -> Calls.write(call, Calls.commands(call).command(call.pathParam("id"))));
    routes.get("/v1/commands/{id}/graph", CommandRoutes::graph);
    routes.get("/v1/commands/{id}/log", CommandRoutes::wholeLog);
    routes.get(
        "/v1/commands/{id}/files",
        call -> Calls.write(call, Calls.commands(call).files(call.pathParam("id"), partOf(call))));
    routes.get("/v1/commands/{id}/file", CommandRoutes::file);
  }

  private static <T> Handler json(Class<T> type, Action<T> action) {
    return call -> Calls.write(call, action.apply(Calls.commands(call), Calls.read(call, type)));
  }

  private static void submit(Context call) throws IOException, ServiceException {
    SubmitRequest request = Calls.read(call, SubmitRequest.class);
    Accepted accepted =
        Calls.commands(call).submit(request.submission(), plain(request.commands()));
    Calls.write(call.status(HttpStatus.CREATED), accepted);
  }

  private static void extend(Context call) throws IOException, ServiceException {
    List<CommandSpec> commands = plain(Calls.read(call, ExtendRequest.class).commands());
    Calls.write(
        call.status(HttpStatus.CREATED),
        Calls.commands(call).extend(call.pathParam("id"), commands));
  }

  /** A document is trusted to have been checked by the route that made it. */
  private static List<CommandSpec> plain(List<CommandSpec> commands) throws ServiceException {
    if (commands.stream().anyMatch(command -> command.document() != null)) {
      throw new ServiceException(
          Kind.INVALID, "A command here has no document. Send a TES task to /v1/tasks");
    }
    return commands;
  }

  private static void graph(Context call) throws IOException, ServiceException {
    int limit = Calls.parameter(call, "limit", Integer.class, USUAL_GRAPH_LIMIT);
    Calls.write(call, Calls.commands(call).graph(call.pathParam("id"), limit));
  }

  private static void wholeLog(Context call) throws IOException, ServiceException {
    CommandService service = Calls.commands(call);
    LogRequest.Output stream =
        Calls.parameter(call, "stream", LogRequest.Output.class, LogRequest.Output.STDOUT);
    int attempt = Calls.parameter(call, "attempt", Integer.class, 0);
    LogPiece piece = service.log(new LogRequest(call.pathParam("id"), attempt, stream, 0));
    OutputStream out = Calls.download(call, LogFiles.name(stream));
    for (long offset = 0; piece.bytes().length > 0; ) {
      out.write(piece.bytes());
      offset += piece.bytes().length;
      piece = service.log(new LogRequest(piece.id(), piece.attempt(), stream, offset));
    }
  }

  private static void file(Context call) throws IOException, ServiceException {
    String path = Calls.parameter(call, "path", String.class, "");
    try (InputStream in = Calls.commands(call).open(call.pathParam("id"), partOf(call), path)) {
      in.transferTo(Calls.download(call, path.substring(path.lastIndexOf('/') + 1)));
    }
  }

  private static FileList.Part partOf(Context call) throws ServiceException {
    return Calls.parameter(call, "part", FileList.Part.class, FileList.Part.OUTPUTS);
  }
}
