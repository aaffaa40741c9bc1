package csgrid.cloud.server.users;

import csgrid.cloud.core.Threads;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.files.SnapshotTime;
import csgrid.cloud.server.api.files.Upload;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.project.TreeReceiver;
import csgrid.cloud.store.project.UserStorage;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What remote clients send. The content goes straight to an SGA's store, apart from every other
 * user's. A small file here says which trees each upload is made of. It is thread-safe.
 */
public final class Uploads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Uploads.class);
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9-]{1,64}");
  private static final int MOST_PATHS = 1_000;
  private static final int LONGEST_PATH = 4_096;

  /** By then a store has long collected the trees of all but open commands, which pin their own. */
  private static final Duration KEPT = Duration.ofDays(90);

  private final Path folder;
  private final ServerState state;
  private final UserFile users;
  private final SgaRegistry sgas;
  private final Predicate<String> shared;
  private final Threads background = new Threads("uploads", 1);
  private final Map<String, StoredBytes> stored = new ConcurrentHashMap<>();

  /** {@code sga} is the one whose store has the trees. */
  record Saved(int version, String sga, Upload upload) {}

  public Uploads(
      ServerFolder server,
      ServerState state,
      UserFile users,
      SgaRegistry sgas,
      Predicate<String> shared)
      throws IOException {
    this.folder = PrivateFiles.folder(server.state().resolve("uploads"));
    this.state = state;
    this.users = users;
    this.sgas = sgas;
    this.shared = shared;
    background.run(this::expire);
    background.repeat(() -> Duration.ofDays(1).toMillis(), this::expire);
  }

  /** Takes the caller's pieces and trees, up to their limit on stored bytes. */
  public TreeReceiver receiverFor(Caller caller) throws IOException {
    UserStorage storage = storageOf(caller.name(), homeOf(caller));
    StoredBytes bytes = meterOf(caller.name());
    Long most = users.limitsOf(caller.name()).maxStoredBytes();
    return new TreeReceiver() {
      @Override
      public boolean keep(String tree) throws IOException {
        return storage.keep(tree);
      }

      @Override
      public boolean has(String hash) throws IOException {
        return storage.has(hash);
      }

      @Override
      public void put(String hash, byte[] piece) throws IOException {
        bytes.charge(piece.length, most);
        storage.put(hash, piece);
      }

      @Override
      public String change(@Nullable String base, byte[] records) throws IOException {
        bytes.charge(records.length, most);
        return storage.change(base, records);
      }
    };
  }

  /** Names the trees of an upload, or adds to them. They must be the caller's own. */
  public Upload save(Caller caller, String id, Upload sent) throws IOException, ServiceException {
    Sga home = homeOf(caller);
    UserStorage storage = storageOf(caller.name(), home);
    // A project that has not changed sends nothing, but its commands would store more.
    meterOf(caller.name()).charge(0, users.limitsOf(caller.name()).maxStoredBytes());
    Path file = fileOf(caller.name(), id);
    Map<String, String> trees = new HashMap<>();
    SnapshotTime begun = sent.begun();
    if (begun == null) {
      Upload earlier = load(caller.name(), id).upload;
      trees.putAll(earlier.trees());
      begun = earlier.begun();
    }
    trees.putAll(sent.trees());
    if (trees.size() > MOST_PATHS
        || trees.keySet().stream().anyMatch(path -> path.length() > LONGEST_PATH)) {
      throw new ServiceException(
          Kind.TOO_LARGE,
          "One submission may send at most %d mounts and images, by paths of at most %d letters"
              .formatted(MOST_PATHS, LONGEST_PATH));
    }
    for (String tree : sent.trees().values()) {
      if (!storage.owns(tree)) {
        throw new ServiceException(
            Kind.NOT_FOUND, "You have sent no snapshot '" + tree + "'. Submit the command again");
      }
    }
    Upload whole = new Upload(trees, begun);
    ServerFolder.write(file, new Saved(ServerFolder.VERSION, home.identity().name(), whole));
    return whole;
  }

  @Override
  public void close() {
    background.end();
  }

  /** Gives a store the tree that was sent for a path, if one was. */
  Optional<String> deliver(String user, String id, String path, FileStore into) throws IOException {
    Saved saved = load(user, id);
    String tree = saved.upload.trees().get(path);
    if (tree == null) {
      return Optional.empty();
    }
    FileStore home = sgas.get(saved.sga).store().orElseThrow(() -> gone(id));
    if (!home.trees().keep(tree)) {
      throw gone(id);
    } else if (!home.equals(into)) {
      home.trees().copyTo(tree, into);
    }
    return Optional.of(tree);
  }

  /** Empty if the upload cannot be read, which {@link #deliver} then reports. */
  Optional<SnapshotTime> begun(String user, String id) {
    try {
      return Optional.ofNullable(load(user, id).upload.begun());
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  long storedBytes(String user) {
    return meterOf(user).recent();
  }

  static String ownersOnly(String sga) {
    return "%s cannot keep users apart, so it takes only the commands of the server's owner. If its users trust each other, start the server with --share %s"
        .formatted(sga, sga);
  }

  private StoredBytes meterOf(String user) {
    return stored.computeIfAbsent(
        user,
        name ->
            new StoredBytes(
                () -> measure(name),
                () -> state.attachments().bytesKeptFor(name),
                background::run));
  }

  private long measure(String user) throws IOException {
    long sum = 0;
    for (Sga sga : sgas.all()) {
      sum += sga.store().isPresent() ? storageOf(user, sga).storedBytes() : 0;
    }
    return sum;
  }

  /** The first SGA that has a store and may run the caller's commands. */
  private Sga homeOf(Caller caller) throws StoreException {
    List<Sga> open =
        sgas.all().stream()
            .filter(sga -> caller.owner() || shared.test(sga.identity().name()))
            .toList();
    if (open.isEmpty()) {
      throw new StoreException(ownersOnly(sgas.all().get(0).identity().name()));
    }
    return open.stream()
        .filter(sga -> sga.store().isPresent())
        .findFirst()
        .orElseThrow(
            () ->
                new StoreException(
                    "No SGA of this server has a store, so it cannot take files from another"
                        + " computer"));
  }

  private static UserStorage storageOf(String user, Sga sga) {
    return sga.store().orElseThrow().trees().receiverFor(user);
  }

  private Saved load(String user, String id) throws IOException {
    return ServerFolder.read(fileOf(user, id), Saved.class).orElseThrow(() -> gone(id));
  }

  private Path fileOf(String user, String id) throws StoreException {
    if (!ID.matcher(id).matches()) {
      throw new StoreException("An upload's id is up to 64 letters, digits and hyphens");
    }
    return folder.resolve(DigestUtils.sha256Hex(user + "/" + id) + ".json");
  }

  private static StoreException gone(String id) {
    return new StoreException(
        "The files of the upload "
            + id
            + " are not stored. Submit or retry from the computer that has them");
  }

  private void expire() {
    long oldest = System.currentTimeMillis() - KEPT.toMillis();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.json")) {
      for (Path file : files) {
        if (Files.getLastModifiedTime(file).toMillis() < oldest) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      LOG.warn("Old uploads stay until the next try: {}", e.getMessage());
    }
  }
}
