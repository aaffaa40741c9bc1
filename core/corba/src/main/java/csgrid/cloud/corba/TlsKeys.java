package csgrid.cloud.corba;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Map;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * An account's key and certificate in {@code own/}, and its peers' certificates in {@code
 * trusted/}. An account trusts itself, so its own programs need nothing more.
 */
final class TlsKeys {
  private static final String KEY = "key.der";
  private static final String CERTIFICATE = "certificate.pem";

  private final Path folder;
  private final Certificate certificate;
  private final KeyManager[] identity;

  private TlsKeys(Path folder, Certificate certificate, KeyManager[] identity) {
    this.folder = folder;
    this.certificate = certificate;
    this.identity = identity;
  }

  /** Gives a place that no server's folder affects, so that a server and a daemon agree on it. */
  static Path standardFolder(Map<String, String> environment) {
    String chosen = environment.getOrDefault("SGA_TLS_DIR", "");
    if (!chosen.isEmpty()) {
      return Paths.get(chosen);
    }
    String config = environment.getOrDefault("XDG_CONFIG_HOME", "");
    String home = environment.getOrDefault("HOME", "");
    if (!config.startsWith("/")) {
      config = (home.startsWith("/") ? home : System.getProperty("user.home")) + "/.config";
    }
    return Paths.get(config, "csgrid-cloud", "tls");
  }

  static TlsKeys open(Path given) throws IOException {
    Path folder = given.toAbsolutePath();
    Path own = folder.resolve("own");
    try {
      PrivateFiles.folder(folder);
      refuseIfAnothersOwn(folder);
      PrivateFiles.folder(folder.resolve("trusted"));
      if (!Files.exists(own)) {
        create(own);
      }
    } catch (IOException e) {
      throw new IOException(
          "Cannot keep TLS keys in "
              + folder
              + " ("
              + e
              + "). Set SGA_TLS_DIR to a folder of yours",
          e);
    }
    try {
      Certificate certificate = readCertificate(own.resolve(CERTIFICATE));
      PrivateKey key =
          KeyFactory.getInstance("EC")
              .generatePrivate(new PKCS8EncodedKeySpec(Files.readAllBytes(own.resolve(KEY))));
      KeyStore store = emptyStore();
      store.setKeyEntry("own", key, new char[0], new Certificate[] {certificate});
      KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
      managers.init(store, new char[0]);
      return new TlsKeys(folder, certificate, managers.getKeyManagers());
    } catch (IOException | GeneralSecurityException e) {
      throw new IOException(
          "The TLS key in " + own + " is damaged. Remove that folder to have a new key made", e);
    }
  }

  Path folder() {
    return folder;
  }

  Path trustedFolder() {
    return folder.resolve("trusted");
  }

  /** Reads the trusted certificates anew, so that adding or removing one needs no restart. */
  SSLContext newContext(Consumer<String> complaints) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(trustedFolder())) {
      KeyStore trusted = emptyStore();
      trusted.setCertificateEntry("own", certificate);
      for (Path file : files) {
        try {
          trusted.setCertificateEntry("peer" + trusted.size(), readCertificate(file));
        } catch (IOException | CertificateException e) {
          complaints.accept(". " + file + " is not a certificate. Copy it again");
        }
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(trusted);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(identity, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("This Java cannot set up TLS: " + e, e);
    }
  }

  /** A folder's owner could add certificates to it, and root's chmod alone would not show that. */
  private static void refuseIfAnothersOwn(Path folder) throws IOException {
    Path probe = Files.createTempFile(folder, ".owner", null);
    try {
      if (!Files.getOwner(probe).equals(Files.getOwner(folder))) {
        throw new IOException("it belongs to " + Files.getOwner(folder).getName());
      }
    } finally {
      Files.delete(probe);
    }
  }

  /** Of programs that start together, only one can rename its folder into place. */
  private static void create(Path own) throws IOException {
    Path draft = Files.createTempDirectory(own.getParent(), ".own");
    SelfSigned.write(draft.resolve(KEY), draft.resolve(CERTIFICATE));
    try {
      Files.move(draft, own, ATOMIC_MOVE);
    } catch (IOException e) {
      FileTrees.delete(draft);
      if (!Files.exists(own)) {
        throw e;
      }
    }
  }

  private static Certificate readCertificate(Path file) throws IOException, CertificateException {
    try (InputStream in = Files.newInputStream(file)) {
      return CertificateFactory.getInstance("X.509").generateCertificate(in);
    }
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
