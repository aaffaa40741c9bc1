package csgrid.cloud.server.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.server.accounts.Tokens;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.text.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.encoders.DecoderException;

/** What the server shows its clients: the administrator's certificate, or one of its own. */
public final class ServerCertificate {
  private static final String OWN_FILE = "certificate.pem";

  /** RFC 5280's date for a certificate with no end. This one is trusted by its key. */
  private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

  private final PrivateKey key;
  private final List<X509Certificate> chain;
  private final Path file;

  private ServerCertificate(PrivateKey key, List<X509Certificate> chain, Path file) {
    this.key = key;
    this.chain = chain;
    this.file = file;
  }

  /** Reads the PEM files that an authority such as Let's Encrypt gives. */
  public static ServerCertificate read(Path certificateFile, Path keyFile) throws IOException {
    List<X509Certificate> chain = readChain(certificateFile);
    X509Certificate own = chain.get(0);
    try {
      own.checkValidity();
    } catch (CertificateException e) {
      throw new IOException(
          "The certificate in %s is not valid now (%s). Renew it"
              .formatted(certificateFile, e.getMessage()),
          e);
    }
    return new ServerCertificate(readKey(keyFile, own.getPublicKey()), chain, certificateFile);
  }

  /**
   * A certificate for the server's own key. It is made anew only when it lacks one of the names.
   */
  public static ServerCertificate own(ServerFolder server, Set<String> hosts) throws IOException {
    KeyPair pair = ServerKey.of(server);
    Path file = server.tls().resolve(OWN_FILE);
    List<GeneralName> names =
        hosts.stream()
            .map(host -> host.replaceAll("[\\[\\]]", ""))
            .map(
                host ->
                    new GeneralName(
                        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName,
                        host))
            .toList();
    if (!Files.exists(file) || !covers(readChain(file).get(0), pair.getPublic(), names)) {
      DurableFiles.write(file, issue(pair, names).getBytes(US_ASCII));
    }
    return new ServerCertificate(pair.getPrivate(), readChain(file), file);
  }

  /** The certificate in PEM, for programs such as curl that must be told to trust it. */
  public Path file() {
    return file;
  }

  /** What {@code sga login --pin} takes. */
  public String pin() {
    return Tokens.pinOf(chain.get(0).getPublicKey());
  }

  public SSLContext context() throws IOException {
    try {
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("server", key, new char[0], chain.toArray(X509Certificate[]::new));
      KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
      managers.init(store, new char[0]);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(managers.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("Cannot serve the certificate in " + file + ": " + e.getMessage(), e);
    }
  }

  private static boolean covers(X509Certificate old, PublicKey key, List<GeneralName> names)
      throws IOException {
    byte[] extension = old.getExtensionValue(Extension.subjectAlternativeName.getId());
    return old.getPublicKey().equals(key)
        && extension != null
        && List.of(
                GeneralNames.getInstance(JcaX509ExtensionUtils.parseExtensionValue(extension))
                    .getNames())
            .containsAll(names);
  }

  private static String issue(KeyPair pair, List<GeneralName> names) throws IOException {
    X500Principal subject = new X500Principal("CN=sga " + Tokens.pinOf(pair.getPublic()));
    StringWriter text = new StringWriter();
    try (JcaPEMWriter pem = new JcaPEMWriter(text)) {
      pem.writeObject(
          new JcaX509v3CertificateBuilder(
                  subject,
                  BigInteger.valueOf(System.currentTimeMillis()),
                  Date.from(Instant.EPOCH),
                  Date.from(NEVER),
                  subject,
                  pair.getPublic())
              .addExtension(
                  Extension.subjectAlternativeName,
                  false,
                  new GeneralNames(names.toArray(GeneralName[]::new)))
              .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())));
    } catch (OperatorCreationException e) {
      throw new IOException("This Java cannot sign a certificate: " + e, e);
    }
    return text.toString();
  }

  private static List<X509Certificate> readChain(Path file) throws IOException {
    List<X509Certificate> chain = new ArrayList<>();
    try {
      for (Object part : readPem(file)) {
        if (part instanceof X509CertificateHolder certificate) {
          chain.add(new JcaX509CertificateConverter().getCertificate(certificate));
        }
      }
    } catch (CertificateException e) {
      throw new IOException("A certificate in " + file + " is damaged. Copy it again", e);
    }
    if (chain.isEmpty()) {
      throw new IOException(
          file + " holds no certificate. Give a PEM file, with the line BEGIN CERTIFICATE");
    }
    return chain;
  }

  private static PrivateKey readKey(Path file, PublicKey certified) throws IOException {
    PrivateKeyInfo found =
        readPem(file).stream()
            .map(part -> part instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : part)
            .filter(PrivateKeyInfo.class::isInstance)
            .map(PrivateKeyInfo.class::cast)
            .findFirst()
            .orElseThrow(
                () ->
                    new IOException(
                        file + " holds no private key. Give a PEM file that has no passphrase"));
    String mismatch = "The key in " + file + " is not that of the certificate. Give the pair";
    try {
      String kind = certified.getAlgorithm();
      PrivateKey key =
          KeyFactory.getInstance(kind).generatePrivate(new PKCS8EncodedKeySpec(found.getEncoded()));
      Signature proof =
          Signature.getInstance(
              Map.of("EC", "SHA256withECDSA", "RSA", "SHA256withRSA").getOrDefault(kind, kind));
      proof.initSign(key);
      byte[] signature = proof.sign();
      proof.initVerify(certified);
      if (!proof.verify(signature)) {
        throw new IOException(mismatch);
      }
      return key;
    } catch (GeneralSecurityException e) {
      throw new IOException(mismatch, e);
    }
  }

  private static List<Object> readPem(Path file) throws IOException {
    List<Object> parts = new ArrayList<>();
    try (PEMParser pem = new PEMParser(new StringReader(TextFiles.read(file, 1)))) {
      for (Object part = pem.readObject(); part != null; part = pem.readObject()) {
        parts.add(part);
      }
    } catch (DecoderException e) {
      throw new IOException(file + " is damaged. Copy it again", e);
    }
    return parts;
  }
}
