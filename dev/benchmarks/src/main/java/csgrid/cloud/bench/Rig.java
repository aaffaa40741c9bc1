package csgrid.cloud.bench;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.Azurite;
import csgrid.cloud.local.aws.Seaweed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.IntFunction;

/** One row's own storage service and scratch folder, so that no row slows the next. */
final class Rig implements AutoCloseable {
  private final Path dist;
  private final Path folder = Files.createTempDirectory("sga-bench");
  private final Runnable stop;
  private final int port;
  private final IntFunction<Account> atPort;
  private boolean closed;

  /** The service is SeaweedFS, in which the caller must make the buckets, or else Azurite. */
  Rig(Path dist, boolean s3) throws IOException {
    this.dist = dist;
    if (s3) {
      Seaweed seaweed = Seaweed.start(folder.resolve("seaweed"));
      stop = seaweed::close;
      port = seaweed.port();
      atPort = other -> Account.ofS3(seaweed.settings(), other);
    } else {
      Azurite azurite = Azurite.start(folder.resolve("azurite"));
      stop = azurite::close;
      port = Account.portOf(azurite.connectionString());
      atPort = other -> Account.ofAzure(azurite.connectionString(), other);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  Account direct() {
    return atPort.apply(port);
  }

  Account through(LatencyProxy proxy) {
    return atPort.apply(proxy.port());
  }

  LatencyProxy proxy(Duration roundTrip) throws IOException {
    return new LatencyProxy(port, roundTrip);
  }

  PluginProcess startPlugin() throws IOException {
    return new PluginProcess(dist, newFolder());
  }

  Path newFolder() throws IOException {
    return Files.createTempDirectory(folder, "work");
  }

  /** Also runs when the benchmark is interrupted, since a row may leave gigabytes behind. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    stop.run();
    try {
      FileTrees.delete(folder);
    } catch (IOException e) {
      System.err.println("Cannot delete " + folder + ": " + e);
    }
  }
}
