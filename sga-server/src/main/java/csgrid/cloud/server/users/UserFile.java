package csgrid.cloud.server.users;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.Tokens;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The users and the hashes of their tokens. Several processes may share the file, so {@code sga
 * user} works whether or not a server runs. It is thread-safe.
 */
public final class UserFile {
  /** The name of the account that runs the server. */
  public static final String OWNER =
      System.getProperty("user.name").replaceAll("^\\.|[^A-Za-z0-9_.+-]", "_");

  private static final Logger LOG = LoggerFactory.getLogger(UserFile.class);

  private final Path file;
  private volatile Version current = new Version(List.of(), Map.of(), Map.of());

  /** A user, with the hash of their token if they have one. */
  record Entry(User user, @Nullable String tokenHash) {}

  /** Makes a user's new entry from the old one. It sees all the others too. */
  interface Edit {
    Entry apply(Map<String, Entry> byName) throws IOException, ServiceException;
  }

  record Stored(int version, List<Entry> users) {}

  private record Version(List<Object> stamp, Map<String, Entry> byName, Map<String, User> byHash) {}

  public UserFile(ServerFolder server) throws IOException {
    file = server.state().resolve("users.json");
    read();
  }

  /** None for a revoked or unknown user, or while the users cannot be read. */
  public Grants grants(String name) {
    try {
      return named(name)
          .filter(user -> !user.revoked())
          .map(user -> new Grants(user.folders().stream().map(Path::of).toList(), user.urls()))
          .orElse(Grants.NONE);
    } catch (IOException e) {
      LOG.warn("Nothing is granted to {}, since the users cannot be read", name, e);
      return Grants.NONE;
    }
  }

  /** The owner is always among them. */
  List<User> all() throws IOException {
    return read().byName.values().stream().map(Entry::user).toList();
  }

  Optional<User> named(String name) throws IOException {
    return Optional.ofNullable(read().byName.get(name)).map(Entry::user);
  }

  Optional<User> withToken(String token) throws IOException {
    return Optional.ofNullable(read().byHash.get(Tokens.hash(token)));
  }

  /** None for a name that an administrator merely typed after {@code --user}. */
  Limits limitsOf(String name) throws IOException {
    return named(name).map(User::limits).orElse(Limits.NONE);
  }

  /** The change is on disk on return. */
  synchronized User update(Edit edit) throws IOException, ServiceException {
    try (FileChannel lock =
        FileChannel.open(
            PrivateFiles.file(file.resolveSibling("users.lock")), StandardOpenOption.WRITE)) {
      lock.lock();
      Map<String, Entry> byName = new TreeMap<>(load(stamp()).byName);
      Entry changed = edit.apply(byName);
      byName.put(changed.user.name(), changed);
      ServerFolder.write(file, new Stored(ServerFolder.VERSION, List.copyOf(byName.values())));
      load(stamp());
      return changed.user;
    }
  }

  private Version read() throws IOException {
    Version known = current;
    return known.stamp.equals(stamp()) ? known : reload();
  }

  private synchronized Version reload() throws IOException {
    return load(stamp());
  }

  private Version load(List<Object> stamp) throws IOException {
    Map<String, Entry> byName = new TreeMap<>();
    Map<String, User> byHash = new HashMap<>();
    byName.put(
        OWNER,
        new Entry(new User(OWNER, true, true, false, List.of(), List.of(), Limits.NONE), null));
    for (Entry entry : ServerFolder.read(file, Stored.class).map(Stored::users).orElse(List.of())) {
      User old = entry.user;
      // A restored folder may belong to another account.
      boolean owner = old.name().equals(OWNER);
      User user =
          new User(
              old.name(),
              old.admin(),
              owner,
              old.revoked(),
              old.folders(),
              old.urls(),
              old.limits());
      byName.put(user.name(), new Entry(user, entry.tokenHash));
      if (entry.tokenHash != null) {
        byHash.put(entry.tokenHash, user);
      }
    }
    current = new Version(stamp, byName, byHash);
    return current;
  }

  /** The file is only ever replaced whole, so each version is another file. */
  private List<Object> stamp() throws IOException {
    try {
      BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
      return List.of(seen.fileKey(), seen.lastModifiedTime(), seen.size());
    } catch (NoSuchFileException e) {
      return List.of("missing");
    }
  }
}
