package csgrid.cloud.ssh;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.jcraft.jsch.HostKey;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/** Which keys prove that a host is the one we mean. No policy accepts every key. */
public abstract class HostKeys {
  private final Object source;

  private HostKeys(Object source) {
    this.source = source;
  }

  /**
   * Accepts only this key.
   *
   * @throws IllegalArgumentException if the line is not a public key
   */
  public static HostKeys expect(String openSshPublicKeyLine) {
    return new Expected(PublicKeyLine.normalize(openSshPublicKeyLine));
  }

  /** Stores the first key seen in a file of this host's own, and from then on accepts no other. */
  public static HostKeys pinFirst(Path file) {
    return new Pinned(file);
  }

  /** Accepts the keys that an OpenSSH {@code known_hosts} file lists. It is never written. */
  public static HostKeys knownHosts(Path file) {
    return new Listed(file);
  }

  /** The keys accepted now, as normalized lines. */
  abstract List<String> accepted(SshTarget target) throws IOException;

  abstract String advice(SshTarget target);

  void sawFirst(String key) throws IOException {}

  final void verify(SshTarget target, String key) throws IOException {
    if (accepted(target).isEmpty()) {
      sawFirst(key);
    }
    List<String> accepted = accepted(target);
    if (accepted.contains(key)) {
      return;
    }
    String shown = PublicKeyLine.describe(key);
    String problem =
        accepted.isEmpty()
            ? "is not known: it showed " + shown
            : "has changed: it showed "
                + shown
                + " instead of "
                + accepted.stream()
                    .map(PublicKeyLine::describe)
                    .collect(Collectors.joining(" or "));
    throw new HostKeyException(
        "The host key of "
            + target
            + " "
            + problem
            + ". Nothing was sent, since another machine may be answering. If the key is right, "
            + advice(target));
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof HostKeys
        && getClass().isInstance(other)
        && source.equals(((HostKeys) other).source);
  }

  @Override
  public final int hashCode() {
    return Objects.hashCode(source);
  }

  private static final class Expected extends HostKeys {
    private final String key;

    Expected(String key) {
      super(key);
      this.key = key;
    }

    @Override
    List<String> accepted(SshTarget target) {
      return Collections.singletonList(key);
    }

    @Override
    String advice(SshTarget target) {
      return "make it the expected key, or give the host the expected one";
    }
  }

  private static final class Pinned extends HostKeys {
    private final Path file;

    Pinned(Path file) {
      super(file);
      this.file = file;
    }

    @Override
    List<String> accepted(SshTarget target) throws IOException {
      try {
        String line = new String(Files.readAllBytes(file), ISO_8859_1);
        return Collections.singletonList(PublicKeyLine.normalize(line));
      } catch (NoSuchFileException e) {
        return Collections.emptyList();
      } catch (IllegalArgumentException e) {
        throw new HostKeyException(
            "'" + file + "' holds no host key. Put the host's public key line in it, or delete it");
      }
    }

    @Override
    void sawFirst(String key) throws IOException {
      Path draft = file.resolveSibling(".key-" + UUID.randomUUID());
      try {
        Path folder = KeyPairs.makeFolderOf(file);
        DurableFiles.write(draft, (key + "\n").getBytes(ISO_8859_1));
        // Unlike a rename, a link leaves alone a key that another process has just pinned.
        Files.createLink(file, draft);
        DurableFiles.sync(folder);
      } catch (IOException e) {
        if (!Files.exists(file)) {
          throw new IOException("Cannot store the host key in '" + file + "': " + e, e);
        }
      } finally {
        FileUtils.deleteQuietly(draft.toFile());
      }
    }

    @Override
    String advice(SshTarget target) {
      return "delete '" + file + "' and the next key seen is pinned";
    }
  }

  private static final class Listed extends HostKeys {
    private final Path file;

    Listed(Path file) {
      super(file);
      this.file = file;
    }

    @Override
    List<String> accepted(SshTarget target) throws IOException {
      JSch reader = new JSch();
      try {
        reader.setKnownHosts(file.toString());
      } catch (JSchException e) {
        throw new IOException("Cannot read the known hosts in '" + file + "': " + e, e);
      }
      String host = target.host().toLowerCase(Locale.ROOT);
      String name = target.port() == 22 ? host : "[" + host + "]:" + target.port();
      List<String> keys = new ArrayList<>();
      for (HostKey key : reader.getHostKeyRepository().getHostKey(name, null)) {
        if (key.getMarker().isEmpty()) {
          keys.add(key.getType() + " " + key.getKey());
        }
      }
      for (HostKey key : reader.getHostKeyRepository().getHostKey()) {
        if (key.getMarker().equals("@revoked")) {
          keys.removeAll(Collections.singleton(key.getType() + " " + key.getKey()));
        }
      }
      return keys;
    }

    @Override
    String advice(SshTarget target) {
      return "put the output of 'ssh-keyscan -p "
          + target.port()
          + " "
          + target.host()
          + "' in '"
          + file
          + "', in place of the host's old lines";
    }
  }
}
