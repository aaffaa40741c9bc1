package csgrid.cloud.executor.linux;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A network namespace that has only a loopback. A command has no privilege in it, so all that it
 * can leave there is sockets, flow labels and what its packets caused. It needs root.
 */
public final class LoopbackNetwork implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LoopbackNetwork.class);
  private static final int NEW_NETWORK_NAMESPACE = 0x4000_0000;
  private static final int INTERNET = 2;
  private static final int DATAGRAMS = 2;
  private static final long SET_INTERFACE_FLAGS = 0x8914;
  private static final int REQUEST_BYTES = 40;
  private static final int FLAGS_AT = 16;
  private static final byte UP = 1;
  private static final String OWN = "/proc/thread-self/";
  private static final List<String> COUNTERS = List.of("dev", "snmp", "snmp6", "ip6_flowlabel");
  private static final String NO_SOCKETS = "sockets: used 0\n";

  private final Descriptor namespace;

  /**
   * An open file goes on showing the namespace in which it was opened. The first counts sockets.
   */
  private final List<RandomAccessFile> tables = new ArrayList<>();

  private final byte[] piece = new byte[8192];
  private String atFirst = "";

  private LoopbackNetwork(Descriptor namespace) {
    this.namespace = namespace;
  }

  /** Moves the calling thread into a new one, on the terms of {@link ThisThread}. */
  public static LoopbackNetwork enterNew() throws IOException {
    Libc.call("make a network namespace", () -> Libc.unshare(NEW_NETWORK_NAMESPACE));
    raiseLoopback();
    LoopbackNetwork network = new LoopbackNetwork(Descriptor.reading(Path.of(OWN, "ns/net")));
    try {
      network.tables.add(new RandomAccessFile(OWN + "net/sockstat", "r"));
      for (String name : COUNTERS) {
        File table = new File(OWN + "net", name);
        if (table.exists()) {
          network.tables.add(new RandomAccessFile(table, "r"));
        }
      }
      network.atFirst = network.counters();
      return network;
    } catch (IOException e) {
      network.close();
      throw e;
    }
  }

  /** Moves the calling thread into it, on the terms of {@link ThisThread}. */
  public void enter() throws IOException {
    Libc.call(
        "enter a network namespace", () -> Libc.setns(namespace.number(), NEW_NETWORK_NAMESPACE));
  }

  /** Whether it holds no socket, and nothing has ever tried to send a packet in it. */
  public boolean isAsNew() throws IOException {
    return read(tables.get(0)).startsWith(NO_SOCKETS) && counters().equals(atFirst);
  }

  @Override
  public void close() {
    namespace.close();
    for (RandomAccessFile table : tables) {
      try {
        table.close();
      } catch (IOException e) {
        LOG.debug("Cannot close a table of the kernel's", e);
      }
    }
  }

  private String counters() throws IOException {
    StringBuilder all = new StringBuilder();
    for (RandomAccessFile table : tables.subList(1, tables.size())) {
      all.append(read(table));
    }
    return all.toString();
  }

  private String read(RandomAccessFile table) throws IOException {
    table.seek(0);
    StringBuilder text = new StringBuilder();
    for (int count = table.read(piece); count > 0; count = table.read(piece)) {
      text.append(new String(piece, 0, count, US_ASCII));
    }
    return text.toString();
  }

  private static void raiseLoopback() throws IOException {
    String action = "bring a loopback up";
    byte[] request = Arrays.copyOf(Libc.text("lo"), REQUEST_BYTES);
    request[FLAGS_AT] = UP;
    try (Descriptor socket =
        new Descriptor(
            Libc.call(action, () -> Libc.socket(INTERNET, DATAGRAMS | Libc.CLOSE_ON_EXEC, 0)))) {
      Libc.call(action, () -> Libc.ioctl(socket.number(), SET_INTERFACE_FLAGS, request));
    }
  }
}
