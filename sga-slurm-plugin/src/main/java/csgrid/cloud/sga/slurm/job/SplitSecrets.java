package csgrid.cloud.sga.slurm.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.protocol.supervisor.Invocation;
import java.io.IOException;
import java.security.GeneralSecurityException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A job's secrets in two halves, each of which alone is noise. One lies in the job's folder until
 * the job starts, and Slurm keeps the other with the batch script. Slurm would keep a variable in
 * clear. Each half is a list of numbers, and job.sh joins them by exclusive or.
 */
final class SplitSecrets {
  private static final String MAC = "HmacSHA256";

  final String inFolder;
  final String inScript;

  /** The same attempt is split the same way, since two calls of sbatch may both make a job. */
  SplitSecrets(SealedSecrets secrets, String attemptKey) throws IOException {
    String key = secrets.readKey();
    byte[] clear = FileNames.toBytes(Invocation.secretsText(secrets.open(key)));
    StringBuilder pad = new StringBuilder();
    StringBuilder rest = new StringBuilder();
    try {
      Mac noise = Mac.getInstance(MAC);
      noise.init(new SecretKeySpec(key.getBytes(UTF_8), MAC));
      for (int i = 0; i < clear.length; ) {
        byte[] block = noise.doFinal((attemptKey + " " + i).getBytes(UTF_8));
        for (int at = 0; at < block.length && i < clear.length; at++, i++) {
          pad.append(' ').append(block[at] & 0xff);
          rest.append(' ').append((block[at] ^ clear[i]) & 0xff);
        }
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java has " + MAC, e);
    }
    inFolder = pad + "\n";
    inScript = rest.toString();
  }
}
