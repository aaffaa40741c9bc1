package csgrid.cloud.local.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.MissingPrerequisiteException;
import csgrid.cloud.local.http.Loopback;
import csgrid.cloud.local.process.ChildProcess;
import csgrid.cloud.local.process.Folders;
import csgrid.cloud.local.process.Resources;
import csgrid.cloud.local.process.SearchPath;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Moto's server, with signatures and policies enforced. It listens on a socket in a private folder,
 * since it also has routes that ask for no signature.
 */
public final class Moto implements AutoCloseable {
  public static final String REGION = "us-east-1";
  static final String IMAGE = "ami-00000000000000001";

  private static final String VERSION = "5.1.22";
  private static final Duration START_LIMIT = Duration.ofMinutes(3);

  private final Path folder;
  private final Path sockets;
  private final ChildProcess process;

  /** Starts the process, and does not wait for it. */
  public Moto(Path folder) throws IOException {
    Path program = find(System.getenv());
    this.folder = PrivateFiles.folder(folder);
    Files.deleteIfExists(folder.resolve("rights.log"));
    for (String file : List.of("sitecustomize.py", "images.json")) {
      Folders.writePrivate(folder.resolve(file), Resources.text("/csgrid/cloud/local/aws/" + file));
    }
    // A socket's path may have about 100 characters, which the cloud's folder may exceed.
    sockets = Files.createTempDirectory(Path.of("/tmp"), "sga-moto");
    process =
        ChildProcess.start(
            List.of(program.toString(), "--host", "unix://" + socket()),
            folder,
            Map.of(
                "PYTHONPATH", folder.toString(),
                "INITIAL_NO_AUTH_ACTION_COUNT", "0",
                "AWS_EC2_METADATA_DISABLED", "true",
                "MOTO_AMIS_PATH", "images.json",
                "MOTO_ENABLE_AMI_VALIDATION", "true",
                "MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION", "true",
                // Larger objects lie in temporary files, each of which stays open.
                "MOTO_S3_DEFAULT_KEY_BUFFER_SIZE", String.valueOf(64 << 20)),
            folder.resolve("moto.log"));
  }

  /** The copy in the user's cache, whose version is known, or else one on the PATH. */
  public static Path find(Map<String, String> environment) throws MissingPrerequisiteException {
    Path prefix = Folders.cache(environment).resolve("moto");
    return Optional.of(prefix.resolve("bin/moto_server"))
        .filter(Files::isExecutable)
        .or(() -> SearchPath.find("moto_server", environment))
        .orElseThrow(
            () ->
                new MissingPrerequisiteException(
                    "The local AWS needs moto. Install it with: micromamba create -y -p %s -c conda-forge moto=%s"
                        .formatted(prefix, VERSION)));
  }

  public void awaitListening() throws IOException {
    if (process.awaitOutput(Pattern.compile("Running on"), START_LIMIT).isPresent()) {
      return;
    }
    throw new IOException(
        "Moto did not start (version "
            + VERSION
            + " is known to work). It said:\n"
            + process.lastOutput());
  }

  /** Each kind of request so far, as in {@code refused node s3:DeleteObject}. */
  public List<String> verdicts() throws IOException {
    Path log = folder.resolve("rights.log");
    return Files.exists(log) ? Files.readAllLines(log) : List.of();
  }

  /** A folder that goes with this server, and whose path needs no quoting. */
  public Path scratch() {
    return sockets;
  }

  HttpMessage exchange(HttpMessage request) throws IOException {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket()))) {
      request.writeTo(Channels.newOutputStream(channel));
      return HttpMessage.decode(Channels.newInputStream(channel).readAllBytes());
    }
  }

  /** The same request from the cloud itself, which needs no rights. */
  static HttpMessage asOperator(String service, HttpMessage request) {
    // Moto finds the service and the region in the signature's scope.
    String scope = "AWS4-HMAC-SHA256 Credential=operator/20260101/%s/%s/aws4_request, Signature=0";
    return request
        .with("Host", Loopback.HOST)
        .with("Authorization", scope.formatted(REGION, service))
        .with("X-Operator", "yes");
  }

  /** Makes such a request, which must succeed. */
  HttpMessage operate(String service, HttpMessage request) throws IOException {
    HttpMessage answer = exchange(asOperator(service, request));
    if (!answer.succeeded()) {
      throw new IOException(
          "Moto refused " + request.start() + " on " + service + ": " + answer.text());
    }
    return answer;
  }

  /** The same in AWS's query protocol, with each parameter's name followed by its value. */
  HttpMessage operate(String service, String action, String... parameters) throws IOException {
    StringBuilder form = new StringBuilder("Action=" + action);
    for (int i = 0; i < parameters.length; i += 2) {
      form.append('&')
          .append(parameters[i])
          .append('=')
          .append(URLEncoder.encode(parameters[i + 1], UTF_8));
    }
    return operate(
        service,
        new HttpMessage(
            "POST /",
            Map.of("Content-Type", "application/x-www-form-urlencoded"),
            form.toString().getBytes(UTF_8)));
  }

  @Override
  public void close() throws IOException {
    // It holds nothing that is not kept elsewhere.
    process.kill().forEach(ProcessHandle::destroyForcibly);
    FileTrees.delete(sockets);
  }

  private Path socket() {
    return sockets.resolve("socket");
  }
}
