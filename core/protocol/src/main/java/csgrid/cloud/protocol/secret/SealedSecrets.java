package csgrid.cloud.protocol.secret;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.TreeMap;
import org.immutables.value.Value;

/**
 * Variables whose values are encrypted. They open with a key of their own, which the server derives
 * from its key file and gives only to the machine that runs the command.
 */
@Value.Immutable
@JsonDeserialize(as = ImmutableSealedSecrets.class)
public interface SealedSecrets {
  /** The key file's usual name, in the folder of the server's state. */
  String KEY_FILE_NAME = "secrets.key";

  /** The absolute path of the server's key file. */
  String keyFile();

  /** Sets this key apart from the others of the same file. */
  String salt();

  /** Each variable's name, and its encrypted value. */
  @Value.Redacted
  Map<String, String> values();

  /** Encrypts the values. It makes the key file, for its owner alone, if there is none. */
  static SealedSecrets seal(Map<String, String> clear, Path keyFile) throws IOException {
    Path file = keyFile.toAbsolutePath();
    SecretsKey.ensureKeyFile(file);
    String salt = SecretsKey.newSalt();
    String key = SecretsKey.deriveKey(file, salt);
    ImmutableSealedSecrets.Builder sealed =
        ImmutableSealedSecrets.builder().keyFile(file.toString()).salt(salt);
    clear.forEach((name, value) -> sealed.putValues(name, SecretsKey.encrypt(key, name, value)));
    return sealed.build();
  }

  /** The key that opens them. Only the server can find it. */
  default String readKey() throws IOException {
    return SecretsKey.deriveKey(Paths.get(keyFile()), salt());
  }

  /**
   * Gives the variables in clear.
   *
   * @throws IllegalArgumentException if it is not their key
   */
  default Map<String, String> open(String key) {
    Map<String, String> clear = new TreeMap<>();
    values().forEach((name, value) -> clear.put(name, SecretsKey.decrypt(key, name, value)));
    return clear;
  }
}
