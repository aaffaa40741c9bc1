package csgrid.cloud.corba;

import static java.nio.charset.StandardCharsets.US_ASCII;

import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes a key, and a certificate for it that is trusted by being copied and so never expires. */
final class SelfSigned {
  /** RFC 5280's date for a certificate with no end. */
  private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

  private SelfSigned() {}

  static void write(Path keyFile, Path certificateFile) throws IOException {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair pair = generator.generateKeyPair();
      X500Principal name = new X500Principal("CN=sga " + UUID.randomUUID());
      StringWriter text = new StringWriter();
      try (JcaPEMWriter pem = new JcaPEMWriter(text)) {
        pem.writeObject(
            new JcaX509v3CertificateBuilder(
                    name,
                    BigInteger.ONE,
                    Date.from(Instant.EPOCH),
                    Date.from(NEVER),
                    name,
                    pair.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())));
      }
      DurableFiles.write(keyFile, pair.getPrivate().getEncoded());
      DurableFiles.write(certificateFile, text.toString().getBytes(US_ASCII));
    } catch (GeneralSecurityException | OperatorCreationException e) {
      throw new IOException("This Java cannot make a key: " + e, e);
    }
  }
}
