package csgrid.cloud.sga.fogbow.api;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;

/** A token that someone else obtained, and that cannot be renewed. */
public final class FixedToken implements Credential {
  public static final Duration LIFETIME = Duration.ofHours(24);

  private static final Pattern FORM = Pattern.compile("[!-~]{1,32768}");

  private final String token;
  private final Instant expiry;
  private final String advice;
  private volatile boolean refused;

  public FixedToken(String token, Instant expiry, String advice) {
    this.token = token;
    this.expiry = expiry;
    this.advice = advice;
  }

  /** Trims the text. The JDK would refuse a malformed header with a message that quotes it. */
  public static String wellFormed(String text, String source) throws CredentialException {
    if (!FORM.matcher(text.trim()).matches()) {
      throw new CredentialException(
          source + " does not hold a Fogbow token, which is one line of ASCII with no spaces");
    }
    return text.trim();
  }

  /** It is offered even after its expiry, which is only a cautious guess. */
  @Override
  public String token() {
    return token;
  }

  @Override
  public void accepted(String good) {
    refused = refused && !token.equals(good);
  }

  @Override
  public String refused(String bad) {
    refused = refused || token.equals(bad);
    return advice;
  }

  @Override
  public Optional<Instant> expiry() {
    return Optional.of(refused ? Instant.EPOCH : expiry);
  }
}
