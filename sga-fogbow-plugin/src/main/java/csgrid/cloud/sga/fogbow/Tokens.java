package csgrid.cloud.sga.fogbow;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.Hash;
import csgrid.cloud.sga.fogbow.api.Credential;
import csgrid.cloud.sga.fogbow.api.CredentialException;
import csgrid.cloud.sga.fogbow.api.FixedToken;
import csgrid.cloud.sga.fogbow.api.Http;
import csgrid.cloud.sga.fogbow.api.Ras;
import csgrid.cloud.sga.fogbow.api.SignIn;
import csgrid.cloud.sga.fogbow.api.TokenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Each tenant's way in to Fogbow. A tenant is the SGA itself, or a command's own token. */
final class Tokens implements AutoCloseable {
  /** The tenant that stands for the SGA's own credentials. */
  static final String OWN = "";

  /** The parameter in which a command brings its token. */
  static final String PARAMETER = "fogbow_federation_token";

  private final Http ras;
  private final Http authentication;
  private final Duration assumedAge;
  private final Clock clock;
  private final StateFolder<KeptToken> files;
  private final Map<String, Credential> credentials = new ConcurrentHashMap<>();
  private final Map<String, Instant> guessedExpiry = new ConcurrentHashMap<>();

  /** Keeps commands' tokens in {@code folder/tokens}. It makes no call to Fogbow. */
  Tokens(FogbowSettings settings, Path folder, Clock clock) throws IOException {
    this.ras = new Http(settings.rasUrl(), "ras", settings.callTimeout());
    this.authentication = new Http(settings.asUrl(), "as", settings.callTimeout());
    this.assumedAge = settings.assumedTokenAge();
    this.clock = clock;
    this.files = new StateFolder<>(folder.resolve("tokens"), KeptToken.class);
    if (!settings.credentials().isEmpty()) {
      credentials.put(OWN, new SignIn(ras, authentication, settings.credentials(), clock));
    } else if (settings.tokenFile().isPresent()) {
      credentials.put(OWN, new TokenFile(settings.tokenFile().get(), assumedAge));
    }
    for (String tenant : files.names()) {
      files.read(tenant).ifPresent(kept -> remember(tenant, kept));
    }
  }

  /** Without credentials of its own, the SGA can run only commands that bring a token. */
  boolean hasOwn() {
    return credentials.containsKey(OWN);
  }

  /** Stores a command's token and returns its tenant, which is safe to log and to journal. */
  synchronized String keep(String commandToken) throws IOException {
    String token = FixedToken.wellFormed(commandToken, PARAMETER);
    String tenant = digest(token);
    if (!credentials.containsKey(tenant)) {
      KeptToken kept = ImmutableKeptToken.builder().token(token).firstSeen(clock.millis()).build();
      files.write(tenant, kept);
      remember(tenant, kept);
    }
    return tenant;
  }

  /**
   * When a tenant's credential stops working, or empty if it can be renewed. It is the epoch for an
   * unknown tenant and while Fogbow refuses the token. It makes no call to Fogbow.
   */
  Optional<Instant> expiry(String tenant) {
    Credential credential = credentials.get(tenant);
    return credential == null ? Optional.of(Instant.EPOCH) : credential.expiry();
  }

  Set<String> tenants() {
    return new TreeSet<>(credentials.keySet());
  }

  Ras rasFor(String tenant) throws CredentialException {
    Credential credential = credentials.get(tenant);
    if (credential == null) {
      throw new CredentialException(
          tenant.equals(OWN)
              ? "The SGA has no Fogbow credentials. Set fogbow_credential_username and"
                  + " fogbow_credential_password, or give the command a "
                  + PARAMETER
              : "The command's " + PARAMETER + " has expired. Submit it again with a new one");
    }
    return new Ras(ras, credential);
  }

  /** Call it for a tenant that has no order left. A 401 alone is not enough: it may be passing. */
  synchronized void forgetIfExpired(String tenant) throws IOException {
    Instant guessed = guessedExpiry.get(tenant);
    // By then it is over, however young it was when first seen.
    if (guessed != null && !clock.instant().isBefore(guessed.plus(assumedAge))) {
      files.remove(tenant);
      credentials.remove(tenant);
      guessedExpiry.remove(tenant);
    }
  }

  /** Breaks off the calls in hand. */
  @Override
  public void close() {
    ras.close();
    authentication.close();
  }

  private void remember(String tenant, KeptToken kept) {
    Instant expiry =
        Instant.ofEpochMilli(kept.firstSeen()).minus(assumedAge).plus(FixedToken.LIFETIME);
    guessedExpiry.put(tenant, expiry);
    credentials.put(tenant, new FixedToken(kept.token(), expiry, "Submit with a new " + PARAMETER));
  }

  private static String digest(String token) {
    return Hash.of(token.getBytes(UTF_8)).toString().substring(0, 32);
  }
}
