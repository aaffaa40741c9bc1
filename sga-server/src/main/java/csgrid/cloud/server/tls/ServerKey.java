package csgrid.cloud.server.tls;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.server.client.ServerFolder;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.UUID;

/** The server's own key pair. It never changes, since tokens and logins pin it. */
public final class ServerKey {
  private static final String FILE = "key.json";

  @SuppressWarnings("ArrayRecordComponent") // It is only ever written and read.
  record Stored(int version, byte[] publicKey, byte[] privateKey) {}

  private ServerKey() {}

  /** Makes the key if the folder has none. Of processes that do so together, one wins. */
  public static KeyPair of(ServerFolder server) throws IOException {
    Path file = server.tls().resolve(FILE);
    try {
      if (!Files.exists(file)) {
        create(file);
      }
      Stored stored = ServerFolder.read(file, Stored.class).orElseThrow();
      KeyFactory keys = KeyFactory.getInstance("EC");
      return new KeyPair(
          keys.generatePublic(new X509EncodedKeySpec(stored.publicKey)),
          keys.generatePrivate(new PKCS8EncodedKeySpec(stored.privateKey)));
    } catch (GeneralSecurityException e) {
      throw new IOException("The key in " + file + " is damaged. Restore it from a backup", e);
    }
  }

  private static void create(Path file) throws IOException, GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    KeyPair pair = generator.generateKeyPair();
    Path draft = file.resolveSibling("." + UUID.randomUUID());
    ServerFolder.write(
        draft,
        new Stored(
            ServerFolder.VERSION, pair.getPublic().getEncoded(), pair.getPrivate().getEncoded()));
    try {
      Files.createLink(file, draft);
    } catch (FileAlreadyExistsException another) {
      return;
    } finally {
      Files.delete(draft);
    }
    DurableFiles.sync(requireNonNull(file.getParent()));
  }
}
