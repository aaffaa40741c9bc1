package csgrid.cloud.server.accounts;

import org.jspecify.annotations.Nullable;

/**
 * A user after a change.
 *
 * @param token if one was made. The server keeps only its hash, so it is never shown again
 * @param url what to give {@code sga login}, if a server runs
 */
public record SavedUser(User user, @Nullable String token, @Nullable String url) {
  @Override
  public String toString() {
    return user.toString();
  }
}
