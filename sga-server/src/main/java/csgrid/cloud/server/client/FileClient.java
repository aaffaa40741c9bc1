package csgrid.cloud.server.client;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.bodies.ContentRequest;
import csgrid.cloud.server.api.bodies.StoredAnswer;
import csgrid.cloud.server.api.bodies.WrittenReport;
import csgrid.cloud.server.api.files.PathProblem;
import csgrid.cloud.server.api.files.Upload;
import csgrid.cloud.server.client.Transport.Call;
import csgrid.cloud.server.remote.FileCalls;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries files to a remote server, and results back, over HTTP. */
final class FileClient implements FileCalls {
  private final Transport server;

  FileClient(Transport server) {
    this.server = server;
  }

  @Override
  public boolean keep(String tree) throws IOException {
    return stored(Call.get("trees/" + tree)).present();
  }

  @Override
  public boolean has(String hash) throws IOException {
    return stored(Call.get("pieces/" + hash)).present();
  }

  @Override
  public void put(String hash, byte[] bytes) throws IOException {
    stored(Call.put("pieces/" + hash, bytes));
  }

  @Override
  public String change(@Nullable String base, byte[] records) throws IOException {
    return stored(Call.post(base == null ? "trees" : "trees?base=" + base, records)).hash();
  }

  @Override
  public void save(String id, Upload upload) throws ServiceException {
    server.json(Call.put("uploads/" + Transport.encode(id), upload), Upload.class);
  }

  @Override
  public Changes changes(String id) throws ServiceException {
    String contents = ServerClient.routeOf(id, "/contents");
    byte[] encoded =
        server.exchange(Call.get(ServerClient.routeOf(id, "/changes")), InputStream::readAllBytes);
    try {
      return Changes.decode(
          encoded,
          paths -> new Download(contents, paths.stream().map(TreePath::toString).toList()));
    } catch (IOException e) {
      throw new ServiceException(
          Kind.INTERNAL, "The changes of " + id + " cannot be read: " + e.getMessage(), e);
    }
  }

  @Override
  public void written(String id, int attempts, List<PathProblem> left, @Nullable String into)
      throws ServiceException {
    server.json(
        Call.post(ServerClient.routeOf(id, "/written"), new WrittenReport(attempts, left, into)),
        CommandInfo.class);
  }

  @Override
  public Submission submission(String id) throws ServiceException {
    return server.json(Call.get(ServerClient.routeOf(id, "/submission")), Submission.class);
  }

  private StoredAnswer stored(Call call) throws IOException {
    try {
      return server.json(call, StoredAnswer.class);
    } catch (ServiceException e) {
      throw faultOf(e);
    }
  }

  private static IOException faultOf(ServiceException e) {
    String message = String.valueOf(e.getMessage());
    return e.kind() == Kind.UNAVAILABLE
        ? new IOException(message, e)
        : new StoreException(message, e);
  }

  /** Files' bytes. After a cut it asks for the rest, for as long as each call brings something. */
  private final class Download extends InputStream {
    private final String route;
    private final List<String> paths;
    private InputStream answer;
    private long received;
    private long resumedAt = -1;

    Download(String route, List<String> paths) throws IOException {
      this.route = route;
      this.paths = paths;
      answer = ask();
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      while (true) {
        try {
          int count = answer.read(bytes, offset, length);
          received += Math.max(0, count);
          return count;
        } catch (IOException cut) {
          if (resumedAt == received) {
            throw cut;
          }
          resumedAt = received;
          answer = ask();
        }
      }
    }

    @Override
    public void close() throws IOException {
      answer.close();
    }

    private InputStream ask() throws IOException {
      try {
        return server.exchange(Call.post(route, new ContentRequest(paths, received)), body -> body);
      } catch (ServiceException e) {
        throw faultOf(e);
      }
    }
  }
}
