package csgrid.cloud.local.security;

import static java.nio.charset.StandardCharsets.US_ASCII;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.process.Folders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A new self-signed certificate for 127.0.0.1 and localhost, in the forms its users need. */
public record LoopbackCertificate(Path pemFile, Path keyFile, Path trustStore, SSLContext server) {
  private static final String ALIAS = "local-cloud";
  private static final Duration VALIDITY = Duration.ofDays(365);

  public static LoopbackCertificate create(Path folder) throws IOException {
    PrivateFiles.folder(folder);
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      KeyPair keys = generator.generateKeyPair();
      Certificate certificate = selfSign(keys);
      LoopbackCertificate created =
          new LoopbackCertificate(
              folder.resolve("certificate.pem"),
              folder.resolve("key.pem"),
              folder.resolve("trust.jks"),
              serverContext(keys, certificate));
      Files.writeString(created.pemFile, pem("CERTIFICATE", certificate.getEncoded()));
      Folders.writePrivate(created.keyFile, pem("PRIVATE KEY", keys.getPrivate().getEncoded()));
      KeyStore trusted = emptyStore();
      trusted.setCertificateEntry(ALIAS, certificate);
      try (OutputStream out = Files.newOutputStream(created.trustStore)) {
        trusted.store(out, new char[0]);
      }
      return created;
    } catch (GeneralSecurityException | OperatorCreationException e) {
      throw new IOException("This JDK cannot make a P-256 certificate", e);
    }
  }

  /** For a client that trusts this certificate and no other. */
  public SSLContext client() throws IOException {
    try {
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(KeyStore.getInstance(trustStore.toFile(), new char[0]));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot read " + trustStore, e);
    }
  }

  private static Certificate selfSign(KeyPair keys)
      throws IOException, GeneralSecurityException, OperatorCreationException {
    X500Name name = new X500Name("CN=localhost");
    GeneralName[] addresses = {
      new GeneralName(GeneralName.dNSName, "localhost"),
      new GeneralName(GeneralName.iPAddress, "127.0.0.1")
    };
    Instant now = Instant.now();
    byte[] encoded =
        new JcaX509v3CertificateBuilder(
                name,
                BigInteger.valueOf(now.toEpochMilli()),
                Date.from(now.minus(Duration.ofHours(1))),
                Date.from(now.plus(VALIDITY)),
                name,
                keys.getPublic())
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(addresses))
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))
            .getEncoded();
    return CertificateFactory.getInstance("X.509")
        .generateCertificate(new ByteArrayInputStream(encoded));
  }

  private static SSLContext serverContext(KeyPair keys, Certificate certificate)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    store.setKeyEntry(ALIAS, keys.getPrivate(), new char[0], new Certificate[] {certificate});
    KeyManagerFactory managers =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(store, new char[0]);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    return context;
  }

  /** JKS, because Java 8 and 17 both read its certificates without a password. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static String pem(String label, byte[] content) {
    String text = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(content);
    return "-----BEGIN " + label + "-----\n" + text + "\n-----END " + label + "-----\n";
  }
}
