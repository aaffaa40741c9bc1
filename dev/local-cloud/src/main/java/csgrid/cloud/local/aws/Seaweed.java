package csgrid.cloud.local.aws;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.MissingPrerequisiteException;
import csgrid.cloud.local.http.Loopback;
import csgrid.cloud.local.process.ChildProcess;
import csgrid.cloud.local.process.Folders;
import csgrid.cloud.local.process.SearchPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/**
 * SeaweedFS, as a second S3 service that others wrote. It listens on loopback and has no buckets.
 */
public final class Seaweed implements AutoCloseable {
  private static final String VERSION = "4.18";
  private static final Duration START_LIMIT = Duration.ofMinutes(3);
  private static final List<String> SERVERS = List.of("master", "volume", "filer", "s3");

  private final String keyId = UUID.randomUUID().toString();
  private final String secret = UUID.randomUUID().toString();
  private final Map<String, Integer> ports = new HashMap<>();
  private final ChildProcess process;

  private Seaweed(Path folder) throws IOException {
    Path program = find(System.getenv());
    Folders.writePrivate(
        PrivateFiles.folder(folder).resolve("keys.json"),
        """
        {"identities": [{"name": "sga", "actions": ["Admin"],
          "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
        """
            .formatted(keyId, secret));
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "-logtostderr",
                "server",
                "-dir=.",
                "-ip=" + Loopback.HOST,
                "-ip.bind=" + Loopback.HOST,
                "-master.telemetry=false",
                "-master.peers=none",
                "-volume.max=100",
                "-volume.minFreeSpace=10MiB",
                "-filer.localSocket=filer.socket",
                "-s3",
                "-s3.config=keys.json",
                "-s3.localSocket=s3.socket",
                "-s3.port.iceberg=0"));
    for (String server : SERVERS) {
      for (String port : List.of(server + ".port", server + ".port.grpc")) {
        ports.put(port, freePort());
        command.add("-" + port + "=" + ports.get(port));
      }
    }
    process = ChildProcess.start(command, folder, Map.of(), folder.resolve("weed.log"));
  }

  /** Returns once it answers. */
  public static Seaweed start(Path folder) throws IOException {
    Seaweed seaweed = new Seaweed(folder);
    try {
      seaweed.awaitListening();
      return seaweed;
    } catch (IOException | RuntimeException e) {
      seaweed.close();
      throw e;
    }
  }

  /** The settings that reach it, but for the buckets' names. */
  public Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("aws_region", "us-east-1");
    settings.setProperty("aws_s3_endpoint", "http://" + Loopback.HOST + ":" + port());
    settings.setProperty("aws_access_key_id", keyId);
    settings.setProperty("aws_secret_access_key", secret);
    return settings;
  }

  public int port() {
    return requireNonNull(ports.get("s3.port"));
  }

  @Override
  public void close() {
    process.kill().forEach(ProcessHandle::destroyForcibly);
    process.close();
    // No option moves these sockets into its folder.
    for (String server : SERVERS) {
      Path.of(
              "/tmp",
              "seaweedfs-%s-grpc-%d.sock".formatted(server, ports.get(server + ".port.grpc")))
          .toFile()
          .delete();
    }
  }

  private void awaitListening() throws IOException {
    if (process
        .awaitOutput(Pattern.compile("Start Seaweed S3 API Server"), START_LIMIT)
        .isEmpty()) {
      throw new IOException("SeaweedFS did not start. It said:\n" + process.lastOutput());
    }
  }

  /**
   * It cannot be told to choose its own ports. These lie below those that the system gives out, so
   * that no connection takes one before it listens there.
   */
  private int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
      try (ServerSocket unused = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        if (!ports.containsValue(port)) {
          return port;
        }
      } catch (IOException taken) {
        // Another is tried.
      }
    }
  }

  public static Path find(Map<String, String> environment) throws MissingPrerequisiteException {
    Path prefix = Folders.cache(environment).resolve("seaweedfs");
    return SearchPath.find("weed", environment)
        .or(() -> Optional.of(prefix.resolve("bin/weed")).filter(Files::isExecutable))
        .orElseThrow(
            () ->
                new MissingPrerequisiteException(
                    "SeaweedFS is missing. Install it with: micromamba create -y -p %s -c conda-forge seaweedfs=%s"
                        .formatted(prefix, VERSION)));
  }
}
