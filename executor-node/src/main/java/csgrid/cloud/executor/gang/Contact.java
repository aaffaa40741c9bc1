package csgrid.cloud.executor.gang;

import csgrid.cloud.executor.network.Tunnel;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a member listens, and the secret that it asks for. Its version covers {@link LaunchSocket}
 * too. A member that has a tunnel puts its id after the secret's random digits, where an older
 * executor takes it for more of them.
 */
record Contact(InetAddress address, int port, String secret) {
  private static final String VERSION = "1";
  private static final int SECRET_BYTES = 32;
  private static final Pattern TEXT =
      Pattern.compile(VERSION + " (\\S+) (\\d{1,5}) (\\p{XDigit}+)");
  private static final String BYTE = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  private static final Pattern LITERAL =
      Pattern.compile(BYTE + "(\\." + BYTE + "){3}|\\p{XDigit}*:[\\p{XDigit}:]+");

  static Contact create(InetAddress address, int port, @Nullable Tunnel tunnel) {
    byte[] random = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(random);
    String id = tunnel == null ? "" : HexFormat.of().toHexDigits(tunnel.id());
    return new Contact(address, port, HexFormat.of().formatHex(random) + id);
  }

  /** Empty for a contact of another version. */
  static Optional<Contact> parse(String text) {
    Matcher parts = TEXT.matcher(text);
    return parts.matches() && Integer.parseInt(parts.group(2)) <= 0xffff
        ? literal(parts.group(1))
            .map(address -> new Contact(address, Integer.parseInt(parts.group(2)), parts.group(3)))
        : Optional.empty();
  }

  /** Never asks a name server. */
  static Optional<InetAddress> literal(String text) {
    try {
      return LITERAL.matcher(text).matches()
          ? Optional.of(InetAddress.getByName(text))
          : Optional.empty();
    } catch (UnknownHostException malformed) {
      return Optional.empty();
    }
  }

  /** Without the scope, which means nothing on another machine. */
  static String text(InetAddress address) {
    return address.getHostAddress().replaceFirst("%.*", "");
  }

  OptionalInt tunnelId() {
    return secret.length() == 2 * (SECRET_BYTES + Integer.BYTES)
        ? OptionalInt.of(HexFormat.fromHexDigits(secret.substring(2 * SECRET_BYTES)))
        : OptionalInt.empty();
  }

  String encode() {
    return VERSION + " " + text(address) + " " + port + " " + secret;
  }

  @Override
  public String toString() {
    return text(address) + " port " + port;
  }
}
