package csgrid.cloud.server.http;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.server.api.RemoteResults;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.bodies.ContentRequest;
import csgrid.cloud.server.api.bodies.StoredAnswer;
import csgrid.cloud.server.api.bodies.WrittenReport;
import csgrid.cloud.server.api.files.Upload;
import csgrid.cloud.server.users.Uploads;
import csgrid.cloud.server.users.Users;
import csgrid.cloud.store.project.TreeReceiver;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** The routes by which a client with a disk of its own sends files, and takes results. */
public final class RemoteRoutes implements RoutePackage {
  private final Users users;
  private final Uploads uploads;

  public RemoteRoutes(Users users, Uploads uploads) {
    this.users = users;
    this.uploads = uploads;
  }

  @Override
  public void addTo(RoutesConfig routes) {
    routes.get(
        "/v1/pieces/{hash}", call -> answer(call, receiver(call).has(call.pathParam("hash"))));
    routes.put(
        "/v1/pieces/{hash}",
        call -> {
          receiver(call).put(call.pathParam("hash"), Calls.body(call));
          answer(call, true);
        });
    routes.get(
        "/v1/trees/{hash}", call -> answer(call, receiver(call).keep(call.pathParam("hash"))));
    routes.post(
        "/v1/trees",
        call ->
            Calls.write(
                call,
                new StoredAnswer(
                    true, receiver(call).change(call.queryParam("base"), Calls.body(call)))));
    routes.put(
        "/v1/uploads/{id}",
        call ->
            Calls.write(
                call,
                uploads.save(
                    Calls.caller(call), call.pathParam("id"), Calls.read(call, Upload.class))));
    routes.get(
        "/v1/commands/{id}/submission",
        call -> Calls.write(call, results(call).submission(call.pathParam("id"))));
    routes.get(
        "/v1/commands/{id}/changes",
        call ->
            call.contentType(ContentType.APPLICATION_OCTET_STREAM)
                .result(results(call).changes(call.pathParam("id")).encode()));
    routes.post("/v1/commands/{id}/contents", this::contents);
    routes.post("/v1/commands/{id}/written", this::written);
  }

  private void contents(Context call) throws IOException, ServiceException {
    ContentRequest request = Calls.read(call, ContentRequest.class);
    List<TreePath> paths;
    try {
      paths = request.paths().stream().map(TreePath::parse).toList();
    } catch (IllegalArgumentException e) {
      throw new ServiceException(Kind.INVALID, String.valueOf(e.getMessage()), e);
    }
    Changes changes = results(call).changes(call.pathParam("id"));
    changes.sendContents(paths, new Skipping(Calls.download(call, "contents"), request.skip()));
  }

  private void written(Context call) throws IOException, ServiceException {
    WrittenReport report = Calls.read(call, WrittenReport.class);
    String id = call.pathParam("id");
    results(call).written(id, report.attempts(), report.left(), report.into());
    Calls.write(call, Calls.commands(call).command(id));
  }

  private TreeReceiver receiver(Context call) throws IOException {
    return uploads.receiverFor(Calls.caller(call));
  }

  private RemoteResults results(Context call) {
    return users.results(Calls.caller(call));
  }

  private static void answer(Context call, boolean present) throws IOException {
    Calls.write(call, new StoredAnswer(present, call.pathParam("hash")));
  }

  /** Leaves out the first bytes, which the client has from a call that was cut. */
  private static final class Skipping extends FilterOutputStream {
    private long toSkip;

    Skipping(OutputStream out, long skip) {
      super(out);
      toSkip = Math.max(0, skip);
    }

    @Override
    public void write(int unit) throws IOException {
      write(new byte[] {(byte) unit}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      int skipped = (int) Math.min(toSkip, length);
      toSkip -= skipped;
      out.write(bytes, offset + skipped, length - skipped);
    }
  }
}
