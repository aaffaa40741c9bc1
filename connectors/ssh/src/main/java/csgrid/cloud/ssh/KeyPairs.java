package csgrid.cloud.ssh;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.KeyPair;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileFaults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Base64;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.OpenSSHPrivateKeyUtil;
import org.bouncycastle.crypto.util.OpenSSHPublicKeyUtil;

/** Makes, stores and reads SSH keys. */
public final class KeyPairs {
  private static final SecureRandom RANDOM = new SecureRandom();

  private KeyPairs() {}

  /** A new Ed25519 pair, for a user or a host. Its private text has about 400 characters. */
  public static SshKeyPair generate() {
    Ed25519PrivateKeyParameters key = new Ed25519PrivateKeyParameters(RANDOM);
    try {
      String body =
          Base64.getMimeEncoder(68, new byte[] {'\n'})
              .encodeToString(OpenSSHPrivateKeyUtil.encodePrivateKey(key));
      return new SshKeyPair(
          "-----BEGIN OPENSSH PRIVATE KEY-----\n" + body + "\n-----END OPENSSH PRIVATE KEY-----\n",
          PublicKeyLine.of(OpenSSHPublicKeyUtil.encodePublicKey(key.generatePublicKey())));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot encode a new key", e);
    }
  }

  /** Writes the file durably with mode 600, creating its folder. */
  public static void writePrivateKey(Path file, String privateText) throws IOException {
    makeFolderOf(file);
    DurableFiles.write(file, privateText.getBytes(US_ASCII));
  }

  /** The public line that belongs to a private key file, with no comment and no newline. */
  public static String publicLine(Path privateKey) throws IOException {
    return PublicKeyLine.of(parse(privateKey, read(privateKey)).getPublicKeyBlob());
  }

  /** A folder that exists keeps its mode, since the user may have chosen it. */
  static Path makeFolderOf(Path file) throws IOException {
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    return Files.isDirectory(folder) ? folder : DurableFiles.folder(folder);
  }

  /** The bytes of a private key file that is known to be usable. */
  static byte[] usablePrivateKey(Path file) throws IOException {
    byte[] bytes = read(file);
    parse(file, bytes.clone()).dispose();
    return bytes;
  }

  private static byte[] read(Path file) throws IOException {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new IOException(
          "Cannot read the private key '" + file + "': " + FileFaults.describe(e), e);
    }
  }

  // The parser's own message is left out, because it may quote the key.
  @SuppressWarnings("UnusedException")
  private static KeyPair parse(Path file, byte[] bytes) throws IOException {
    KeyPair pair;
    try {
      pair = KeyPair.load(new JSch(), bytes, null);
    } catch (JSchException | RuntimeException e) {
      pair = null;
    }
    if (pair != null && pair.isEncrypted()) {
      throw new IOException(
          "The private key '"
              + file
              + "' has a passphrase. Use a key without one: ssh-keygen -t ed25519 -N '' -f FILE");
    }
    if (pair == null || pair.getPublicKeyBlob() == null) {
      throw new IOException(
          "'" + file + "' is not an SSH private key. Name the private file, not the .pub one");
    }
    return pair;
  }
}
