package csgrid.cloud.protocol.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;

/** The key of one set of {@link SealedSecrets}, and its use. All text is Base64. */
final class SecretsKey {
  private static final int MASTER_BYTES = 32;

  private SecretsKey() {}

  static synchronized void ensureKeyFile(Path file) throws IOException {
    if (!Files.exists(file)) {
      DurableFiles.write(file, Ciphers.random(MASTER_BYTES));
    }
  }

  static String newSalt() {
    return text(Ciphers.random(Ciphers.KEY_BYTES));
  }

  static String deriveKey(Path file, String salt) throws IOException {
    if (Files.size(file) != MASTER_BYTES) {
      throw new IOException(
          "The key file " + file + " is damaged. Restore it, or delete it to have a new one made");
    }
    return text(Arrays.copyOf(Ciphers.derive(Files.readAllBytes(file), salt), Ciphers.KEY_BYTES));
  }

  static String encrypt(String key, String name, String value) {
    return text(Ciphers.seal(bytes(key), name, value.getBytes(UTF_8)));
  }

  static String decrypt(String key, String name, String value) {
    return Ciphers.open(bytes(key), name, bytes(value))
        .map(clear -> new String(clear, UTF_8))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "the secret "
                        + name
                        + " cannot be opened, because the server's key file has been replaced."
                        + " Submit the command again"));
  }

  private static String text(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static byte[] bytes(String text) {
    return Base64.getDecoder().decode(text);
  }
}
