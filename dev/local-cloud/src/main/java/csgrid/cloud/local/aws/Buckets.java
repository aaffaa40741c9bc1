package csgrid.cloud.local.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** S3. Moto holds objects in memory, so each is also kept here as the request that restores it. */
public final class Buckets {
  private static final String KEPT_HEADERS =
      "content-(type|encoding)|x-amz-(meta-.*|content-sha256|decoded-content-length|trailer)";

  private final Moto moto;
  private final Path folder;
  private final AtomicLong requests = new AtomicLong();

  /** Gives moto the objects that an earlier run left in the folder. */
  public Buckets(Moto moto, Path folder) throws IOException {
    this.moto = moto;
    this.folder = PrivateFiles.folder(folder);
    try (DirectoryStream<Path> kept = Files.newDirectoryStream(folder, "*.put")) {
      for (Path file : kept) {
        moto.operate("s3", HttpMessage.decode(Files.readAllBytes(file)));
      }
    }
  }

  public long requests() {
    return requests.get();
  }

  HttpMessage answer(HttpMessage request) throws IOException {
    requests.incrementAndGet();
    return request.start().matches("(PUT|DELETE) /[^/?]+/[^?]+")
        ? write(request)
        : moto.exchange(request);
  }

  private synchronized HttpMessage write(HttpMessage request) throws IOException {
    HttpMessage answer = moto.exchange(request);
    if (!answer.succeeded()) {
      return answer;
    }
    String path = request.start().substring(request.start().indexOf('/'));
    Path file = folder.resolve(UUID.nameUUIDFromBytes(path.getBytes(UTF_8)) + ".put");
    if (request.start().startsWith("DELETE")) {
      Files.deleteIfExists(file);
      return answer;
    }
    HttpMessage object =
        request.header("x-amz-copy-source").isEmpty()
            ? request
            : moto.operate("s3", new HttpMessage("GET " + path, Map.of(), new byte[0]));
    Path draft = folder.resolve("draft");
    try (OutputStream out = Files.newOutputStream(draft)) {
      new HttpMessage("PUT " + path, object.headers(), object.body())
          .without("(?!(" + KEPT_HEADERS + ")$).*")
          .writeTo(out);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    return answer;
  }
}
