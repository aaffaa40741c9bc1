package csgrid.cloud.protocol.seal;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.secret.Ciphers;
import java.math.BigInteger;
import java.util.Optional;

/** What one machine and its SGA alone know. Messages under it can be neither read nor forged. */
public final class MachineKey {

  private final String text;

  public MachineKey(String text) {
    this.text = text;
  }

  static MachineKey random() {
    return new MachineKey(hex(Ciphers.random(32)));
  }

  /** A key for that name, which tells nothing of this one. */
  MachineKey derive(String name) {
    return new MachineKey(hex(mac("machine " + name)));
  }

  public String reveal() {
    return text;
  }

  /** Each {@code type} of message has a key of its own, so none can be passed off as another. */
  byte[] seal(Class<?> type, byte[] plain) {
    return Ciphers.seal(keyFor(type), "", plain);
  }

  /** Empty unless this key sealed exactly these bytes. */
  public Optional<byte[]> open(Class<?> type, byte[] sealed) {
    return Ciphers.open(keyFor(type), "", sealed);
  }

  private byte[] keyFor(Class<?> type) {
    return mac(type.equals(Order.class) ? "orders" : "statuses");
  }

  private byte[] mac(String label) {
    return Ciphers.derive(text.getBytes(UTF_8), label);
  }

  private static String hex(byte[] bytes) {
    return String.format("%064x", new BigInteger(1, bytes));
  }
}
