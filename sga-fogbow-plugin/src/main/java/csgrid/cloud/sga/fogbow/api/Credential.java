package csgrid.cloud.sga.fogbow.api;

import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** Where one user's tokens come from. Implementations are thread-safe. */
public interface Credential {
  String token() throws IOException;

  void accepted(String token);

  /** Hears of a 401, and returns the advice to give if the next token fares no better. */
  String refused(String token);

  /** When it stops working. Empty if it can be renewed. */
  Optional<Instant> expiry();
}
