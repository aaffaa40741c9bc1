package csgrid.cloud.executor.network;

import java.io.IOException;
import java.net.InetAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The addresses of a gang's nodes as they come and go, for the rules that keep it to them. */
public final class MemberAddresses {
  private Set<InetAddress> current = Set.of();
  private @Nullable CommandRules rules;

  /** Returns once the rules, if there are any yet, have followed. */
  public synchronized void set(Set<InetAddress> addresses) throws IOException {
    if (rules != null && !addresses.equals(current)) {
      rules.admit(addresses);
    }
    current = Set.copyOf(addresses);
  }

  synchronized void applyTo(CommandRules raised) throws IOException {
    raised.admit(current);
    rules = raised;
  }
}
