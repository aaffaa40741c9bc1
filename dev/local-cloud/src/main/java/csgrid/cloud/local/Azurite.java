package csgrid.cloud.local;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.compute.ResourceGroup;
import csgrid.cloud.local.process.ChildProcess;
import csgrid.cloud.local.process.Folders;
import csgrid.cloud.local.process.NodePackages;
import csgrid.cloud.local.process.Resources;
import csgrid.cloud.local.security.LoopbackCertificate;
import csgrid.cloud.local.security.Secrets;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Microsoft's Blob Storage emulator, on a free loopback port and with a key of its own. If it dies,
 * it is started again on that port, with everything that it had acknowledged.
 */
public final class Azurite implements AutoCloseable {
  private static final String MAIN = "node_modules/azurite/dist/src/blob/main.js";
  private static final String REQUESTS = "requests";
  private static final Pattern LISTENING = Pattern.compile("listens on (https?://\\S+)\\R");
  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final Duration RESTART_PAUSE = Duration.ofSeconds(5);
  private static final List<String> OPTIONS =
      List.of(
          "--blobHost=127.0.0.1",
          "--silent",
          "--disableTelemetry",
          "--disableProductStyleUrl",
          "--skipApiVersionCheck");

  private final String key = Secrets.randomKey();
  private final Path data;
  private final Consumer<String> progress;
  // An inherited AZURITE_DB would move the index of blobs to somebody's SQL server.
  private final List<String> command = new ArrayList<>(List.of("env", "-u", "AZURITE_DB"));
  private final Map<String, String> environment = new HashMap<>();

  private volatile ChildProcess process;
  private volatile @Nullable URI endpoint;
  private volatile boolean closed;

  private Azurite(
      Path dir, Consumer<String> progress, List<String> options, @Nullable URI authorizer)
      throws IOException {
    this.progress = progress;
    NodePackages packages = new NodePackages(System.getenv(), progress);
    command.add(packages.node().toString());
    Path main = packages.install("azurite").resolve(MAIN);
    data = PrivateFiles.folder(dir.toAbsolutePath());
    Files.deleteIfExists(data.resolve(REQUESTS));
    preload("lean.cjs");
    preload("count.cjs");
    preload("durable.cjs");
    if (authorizer != null) {
      preload("roles.cjs");
      environment.put("SGA_BLOB_AUTHORIZER", authorizer.toString());
    }
    command.add(main.toString());
    command.addAll(OPTIONS);
    command.addAll(options);
    environment.put("AZURITE_ACCOUNTS", ResourceGroup.STORAGE_ACCOUNT + ":" + key);
    process = spawn(0);
  }

  /** Serves the blobs kept in {@code dir}, installing Azurite first if this user lacks it. */
  public static Azurite start(Path dir) throws IOException {
    Azurite azurite = launch(dir, System.err::println);
    try {
      azurite.awaitListening();
      return azurite;
    } catch (IOException e) {
      azurite.close();
      throw e;
    }
  }

  /** Starts the process. Call {@link #awaitListening} before using it. */
  static Azurite launch(Path dir, Consumer<String> progress) throws IOException {
    return new Azurite(dir, progress, List.of(), null);
  }

  /** As {@link #launch}, over https and for bearer tokens, whose rights an authorizer may judge. */
  static Azurite launchSecure(
      Path dir,
      Consumer<String> progress,
      LoopbackCertificate certificate,
      @Nullable URI authorizer)
      throws IOException {
    return new Azurite(
        dir,
        progress,
        List.of(
            "--oauth=basic", "--cert=" + certificate.pemFile(), "--key=" + certificate.keyFile()),
        authorizer);
  }

  void awaitListening() throws IOException {
    endpoint = URI.create(awaitAddress() + "/" + ResourceGroup.STORAGE_ACCOUNT);
    process.onExit(this::restart);
  }

  /** The account's address, as in {@code http://127.0.0.1:PORT/ACCOUNT}. */
  public URI endpoint() {
    return Objects.requireNonNull(endpoint, "Azurite is not listening yet");
  }

  public String connectionString() {
    return "DefaultEndpointsProtocol=%s;AccountName=%s;AccountKey=%s;BlobEndpoint=%s"
        .formatted(endpoint().getScheme(), ResourceGroup.STORAGE_ACCOUNT, key, endpoint());
  }

  /** How many requests have reached it. */
  public long requests() {
    return data.resolve(REQUESTS).toFile().length();
  }

  /** Sends it SIGKILL, and returns once it has died. */
  public void kill() {
    process.kill();
  }

  @Override
  public synchronized void close() {
    closed = true;
    process.close();
  }

  private void preload(String script) throws IOException {
    Path file = data.resolve(script);
    Folders.writePrivate(file, Resources.text("/csgrid/cloud/local/azurite/" + script));
    command.add("--require=" + file);
  }

  private ChildProcess spawn(int port) throws IOException {
    List<String> line = new ArrayList<>(command);
    line.add("--blobPort=" + port);
    return ChildProcess.start(line, data, environment, data.resolve("azurite.log"));
  }

  private void restart() {
    if (closed) {
      return;
    }
    progress.accept(
        "Azurite, the local Blob Storage, ended with exit code %d. Starting it again."
            .formatted(process.exitCode()));
    while (respawn()) {
      progress.accept("Trying again in " + RESTART_PAUSE.toSeconds() + " s.");
      LockSupport.parkNanos(RESTART_PAUSE.toNanos());
    }
  }

  /** Returns whether another try is needed. */
  private boolean respawn() {
    try {
      synchronized (this) {
        if (closed) {
          return false;
        }
        process.close();
        process = spawn(endpoint().getPort());
      }
      awaitListening();
      progress.accept("Azurite is running again.");
      return false;
    } catch (IOException e) {
      if (!closed) {
        progress.accept(String.valueOf(e.getMessage()));
      }
      return !closed;
    }
  }

  private String awaitAddress() throws IOException {
    Optional<MatchResult> listening = process.awaitOutput(LISTENING, START_LIMIT);
    if (listening.isPresent()) {
      return listening.get().group(1);
    }
    throw new IOException(
        "Azurite did not start (it needs Node.js 20 or later). It said:\n" + process.lastOutput());
  }
}
