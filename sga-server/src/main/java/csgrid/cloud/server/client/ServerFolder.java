package csgrid.cloud.server.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A server's folder: who holds it, and where that server listens. */
public final class ServerFolder {
  public static final int VERSION = 1;

  private static final String LOCK = "serve.lock";
  private static final String ADDRESS = "address.json";
  private static final String LAST_RUN = "last-run.json";
  private static final String STATE = "state";

  /** Servers contend for one byte. Clients probe another, so a probe never turns a server away. */
  private static final long OWNER_BYTE = 0;

  private static final long ALIVE_BYTE = 1;

  private final Path path;

  public ServerFolder(Path path) {
    this.path = path.toAbsolutePath().normalize();
  }

  /** The folder when none is named. */
  public static Path standard(Map<String, String> environment) {
    String chosen = environment.getOrDefault("SGA_DIR", "");
    return chosen.isEmpty() ? HomeFolder.STATE.in(environment) : Path.of(chosen);
  }

  public Path path() {
    return path;
  }

  /** A private folder for the database and the commands' output. */
  public Path state() throws IOException {
    return PrivateFiles.folder(path.resolve(STATE));
  }

  /** A private folder for the server's key and certificate. */
  public Path tls() throws IOException {
    return PrivateFiles.folder(state().resolve("tls"));
  }

  /** Where the server takes the words of its own account's {@code sga submit}. */
  public Path relaySocket() {
    return path.resolve(STATE).resolve("relay");
  }

  public Path lastRun() {
    return path.resolve(LAST_RUN);
  }

  /** Makes it a server's folder, unless it is one or holds files that would be in the way. */
  public void prepare() throws IOException, ServiceException {
    if (Files.exists(path) && !Files.isDirectory(path)) {
      throw new ServiceException(Kind.INVALID, "--dir " + path + " is not a folder");
    }
    refuseForeignFiles();
    if (!Files.isDirectory(path)) {
      PrivateFiles.folder(path);
    }
    PrivateFiles.file(path.resolve(LOCK));
  }

  /** Takes the folder until the result is closed or the process ends, however it ends. */
  public Closeable claim() throws IOException, ServiceException {
    prepare();
    FileChannel lock = FileChannel.open(path.resolve(LOCK), StandardOpenOption.WRITE);
    if (lock.tryLock(OWNER_BYTE, 1, false) == null) {
      lock.close();
      throw new ServiceException(
          Kind.REFUSED,
          "A server is already running in %s. Use it, stop it with 'sga drain', or give another --dir"
              .formatted(path));
    }
    withdrawAddress();
    lock.lock(ALIVE_BYTE, 1, false);
    return lock;
  }

  /** An address alone proves nothing: after a kill, another program may have its port. */
  public boolean hasServer() throws IOException {
    if (!Files.isDirectory(path)) {
      return false;
    }
    try (FileChannel lock = FileChannel.open(path.resolve(LOCK), StandardOpenOption.READ)) {
      return lock.tryLock(ALIVE_BYTE, 1, true) == null;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  public ServiceException noServer() {
    return new ServiceException(
        Kind.UNAVAILABLE,
        "No server is running in %s. Start one with 'sga serve', name its folder with --dir, or use one on another computer with 'sga login URL'"
            .formatted(path));
  }

  public void publishAddress(int port, String token) throws IOException {
    ServerAddress address = new ServerAddress(VERSION, port, token, ProcessHandle.current().pid());
    write(path.resolve(ADDRESS), address);
  }

  public void withdrawAddress() throws IOException {
    Files.deleteIfExists(path.resolve(ADDRESS));
  }

  /** Empty while the server starts or stops. */
  public Optional<ServerAddress> address() throws IOException {
    return read(path.resolve(ADDRESS), ServerAddress.class);
  }

  /** Replaces one of the folder's JSON files. It is private, and on disk on return. */
  public static void write(Path file, Object content) throws IOException {
    DurableFiles.write(file, ApiJson.MAPPER.writeValueAsBytes(content));
  }

  /** Reads one of the folder's JSON files, if it is there. */
  public static <T> Optional<T> read(Path file, Class<T> type) throws IOException {
    try {
      JsonNode content = ApiJson.MAPPER.readTree(Files.readAllBytes(file));
      if (content.path("version").asInt() != VERSION) {
        throw new IOException(
            file + " is not of version " + VERSION + ". Use the sga that wrote it");
      }
      return Optional.of(ApiJson.MAPPER.treeToValue(content, type));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (JsonProcessingException e) {
      throw new IOException(
          file
              + " is damaged. Restore it from a backup, or remove it and start the server as it"
              + " last ran",
          e);
    }
  }

  private void refuseForeignFiles() throws ServiceException {
    for (String name : List.of(ADDRESS, LAST_RUN, STATE, "host")) {
      if (!Files.exists(path.resolve(LOCK)) && Files.exists(path.resolve(name))) {
        throw new ServiceException(
            Kind.REFUSED,
            "The server would use %s, which it did not make. Move it, or give another --dir"
                .formatted(path.resolve(name)));
      }
    }
  }
}
