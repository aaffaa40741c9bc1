package csgrid.cloud.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.client.Submissions;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.Connections;
import csgrid.cloud.server.client.Transport;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import java.util.OptionalInt;

/**
 * Offers the words of {@code sga submit} to this account's own server, and prints what comes back.
 * It runs in a cold JVM, so it uses no library and no lambda.
 */
public final class RelayClient {
  private static final String DIR = "--dir";

  private RelayClient() {}

  /** Returns the exit code, or nothing if nothing has been done and the caller must do it all. */
  public static OptionalInt submit(List<String> words) {
    Thread helper = new Thread(new SocketWarmUp());
    helper.setDaemon(true);
    helper.start();
    return submit(words, Terminal.own());
  }

  /** The JDK's first Unix socket sets up its security providers, which another core can do. */
  private static final class SocketWarmUp implements Runnable {
    @Override
    public void run() {
      Security.getProvider("SUN");
    }
  }

  static OptionalInt submit(List<String> words, Terminal terminal) {
    String dir = dirIn(words);
    Connections servers = new Connections(dir.isEmpty() ? null : Path.of(dir), System.getenv());
    try {
      Path socket = servers.folder().relaySocket();
      if (servers.hasToken() || servers.isRemote() || !isOurs(socket)) {
        return OptionalInt.empty();
      }
      String workingFolder = Path.of("").toAbsolutePath().toString();
      Invocation own =
          new Invocation(words, workingFolder, dir, Submissions.umask(), terminal.live());
      try (SocketChannel server = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
        own.writeTo(
            new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(server))));
        DataInputStream answer =
            new DataInputStream(new BufferedInputStream(Channels.newInputStream(server)));
        return answer.read() == Frame.TAKEN
            ? OptionalInt.of(follow(answer, terminal))
            : OptionalInt.empty();
      }
    } catch (IOException | ServiceException notTaken) {
      // If it is a real problem, the usual way meets it too and says so.
      return OptionalInt.empty();
    }
  }

  /** Only a guess, which the server checks when it has read the words properly. */
  private static String dirIn(List<String> words) {
    for (int i = 0; i < words.size() && !words.get(i).equals("--"); i++) {
      if (words.get(i).equals(DIR) && i + 1 < words.size()) {
        return words.get(i + 1);
      } else if (words.get(i).startsWith(DIR + "=")) {
        return words.get(i).substring(DIR.length() + 1);
      }
    }
    return "";
  }

  /** Root can reach anybody's server, which must not get to write raw bytes to root's terminal. */
  private static boolean isOurs(Path socket) throws IOException {
    return Files.getOwner(socket).equals(Files.getOwner(Path.of("/proc/self")));
  }

  private static int follow(DataInputStream answer, Terminal terminal) {
    try {
      while (true) {
        int kind = answer.readByte();
        byte[] content = Frame.readBytes(answer);
        if (kind == Frame.EXIT) {
          return Integer.parseInt(new String(content, UTF_8));
        } else if (kind == Frame.LAST_LINE) {
          terminal.lastLine().accept(new String(content, UTF_8));
        } else {
          PrintStream target = kind == Frame.STDOUT ? terminal.out() : terminal.err();
          target.write(content, 0, content.length);
          target.flush();
        }
      }
    } catch (IOException e) {
      terminal.lastLine().accept("");
      terminal.err().println("sga: " + Transport.stoppedAnswering("it closed the connection"));
      return Failure.EXIT_CODE;
    }
  }
}
