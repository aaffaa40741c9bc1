package csgrid.cloud.sga.fogbow.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The token in a file that someone else keeps fresh. */
public final class TokenFile implements Credential {
  private final Path file;
  private final Duration assumedAge;
  private @Nullable FixedToken current;

  public TokenFile(Path file, Duration assumedAge) {
    this.file = file;
    this.assumedAge = assumedAge;
  }

  @Override
  public String token() throws CredentialException {
    return read().token();
  }

  @Override
  public synchronized void accepted(String token) {
    if (current != null) {
      current.accepted(token);
    }
  }

  @Override
  public synchronized String refused(String token) {
    return current == null ? advice() : current.refused(token);
  }

  @Override
  public Optional<Instant> expiry() {
    try {
      return read().expiry();
    } catch (CredentialException unreadable) {
      return Optional.of(Instant.EPOCH);
    }
  }

  /** The last token serves while the file is being rewritten. Touching it renews nothing. */
  private synchronized FixedToken read() throws CredentialException {
    try {
      Instant written = Files.getLastModifiedTime(file).toInstant();
      String token = FixedToken.wellFormed(new String(Files.readAllBytes(file), UTF_8), "it");
      if (current == null || !current.token().equals(token)) {
        current =
            new FixedToken(token, written.minus(assumedAge).plus(FixedToken.LIFETIME), advice());
      }
    } catch (IOException e) {
      if (current == null) {
        String cause = e instanceof CredentialException ? e.getMessage() : e.toString();
        throw (CredentialException)
            new CredentialException("Cannot use fogbow_default_token: " + cause + ". " + advice())
                .initCause(e);
      }
    }
    return current;
  }

  private String advice() {
    return "Put a new token in " + file;
  }
}
