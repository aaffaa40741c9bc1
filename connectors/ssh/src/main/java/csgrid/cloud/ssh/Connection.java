package csgrid.cloud.ssh;

import com.jcraft.jsch.Channel;
import com.jcraft.jsch.ChannelDirectTCPIP;
import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchAlgoNegoFailException;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.Session;
import csgrid.cloud.ssh.script.ConnectionLostException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SSH session, which runs one script at a time. */
final class Connection {
  private static final int KEEP_ALIVES = 3;
  private static final Pattern REMAINING_METHODS = Pattern.compile("for methods '([^']+)'");

  /** What the host may send unacknowledged. It waits in the sockets, not on the heap. */
  private static final int WINDOW_BYTES = 4 << 20;

  /** Near the most that JSch takes, because Java 8 pays dearly to set up its cipher for each. */
  private static final int PACKET_BYTES = 240 << 10;

  private final SshTarget target;
  private final WatchedSocket socket;
  private final @Nullable Connection jump;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile @Nullable Session session;
  private volatile @Nullable Deadline deadline;
  private volatile String whyEnded = "the connection dropped, or a signal killed the remote shell";

  Connection(SshTarget target) {
    this.target = target;
    this.socket = new WatchedSocket(millis(target.connectTimeout()));
    this.jump = target.jumpHost().map(Connection::new).orElse(null);
  }

  SshTarget target() {
    return target;
  }

  void logIn() throws IOException {
    HostKeyCheck check = new HostKeyCheck(target);
    try {
      Session fresh = withIdentities().getSession(target.user(), target.host(), target.port());
      fresh.setHostKeyRepository(check);
      fresh.setConfig("StrictHostKeyChecking", "yes");
      fresh.setConfig("server_host_key", check.algorithms());
      fresh.setConfig("PubkeyAcceptedAlgorithms", userKeyAlgorithms());
      fresh.setConfig("PreferredAuthentications", "publickey");
      skipProbes(fresh);
      fresh.setSocketFactory(socket);
      fresh.setDaemonThread(true);
      fresh.setThreadFactory(this::newThread);
      fresh.setServerAliveInterval(millis(target.silenceTimeout().dividedBy(KEEP_ALIVES + 1)));
      fresh.setServerAliveCountMax(KEEP_ALIVES);
      session = fresh;
      if (jump != null) {
        jump.logIn();
        jump.forward(socket, target);
      }
      endAfter(target.connectTimeout(), "logging in took more than");
      fresh.connect(millis(target.connectTimeout()));
      clearDeadline();
    } catch (JSchException e) {
      IOException refusal = check.refusal();
      throw refusal == null ? explain(e) : refusal;
    }
  }

  ChannelExec newChannel() throws JSchException {
    return (ChannelExec) openChannel("exec");
  }

  boolean isOpen() {
    Session current = session;
    return current != null && current.isConnected() && !socket.isCut();
  }

  /** Sets the one deadline. The reason is completed by the limit. */
  void endAfter(Duration limit, String reason) {
    deadline = new Deadline(limit, reason + " " + inWords(limit));
  }

  void clearDeadline() {
    deadline = null;
  }

  void endIfOverdue() {
    if (jump != null) {
      jump.endIfOverdue();
    }
    Deadline current = deadline;
    if (current != null && System.nanoTime() - current.nanos > 0) {
      end(current.reason);
    } else if (socket.isStuckFor(target.silenceTimeout())) {
      end("the host took no data for " + inWords(target.silenceTimeout()));
    }
  }

  /** Wakes every thread that waits on this connection. */
  void end(String reason) {
    if (!socket.isCut()) {
      whyEnded = reason;
    }
    socket.cut();
    Session current = session;
    if (current != null && !threads.isEmpty()) {
      current.disconnect();
    }
    if (jump != null) {
      jump.end(reason);
    }
  }

  void awaitEnd() throws InterruptedException {
    for (Thread thread : threads) {
      thread.join(millis(target.connectTimeout()));
    }
    if (jump != null) {
      jump.awaitEnd();
    }
  }

  ConnectionLostException lost(@Nullable Throwable cause) {
    return new ConnectionLostException("Lost " + target + ": " + whyEnded, cause);
  }

  /** The certificate comes first. Where it has expired, the bare key may still be let in. */
  private JSch withIdentities() throws IOException, JSchException {
    JSch jsch = new JSch();
    byte[] key = KeyPairs.usablePrivateKey(target.privateKey());
    if (Files.exists(target.certificate())) {
      try {
        jsch.addIdentity(
            "certificate", key.clone(), Files.readAllBytes(target.certificate()), null);
      } catch (JSchException | IOException | RuntimeException e) {
        throw new IOException(
            "Cannot use the certificate '" + target.certificate() + "'. Renew it, or remove it", e);
      }
    }
    jsch.addIdentity("key", key, null, null);
    return jsch;
  }

  private static String userKeyAlgorithms() {
    return Stream.concat(
            HostKeyCheck.SIGNATURES.stream().map(name -> name + "-cert-v01@openssh.com"),
            HostKeyCheck.SIGNATURES.stream())
        .collect(Collectors.joining(","));
  }

  /** Leads another session's socket through this host. */
  private void forward(WatchedSocket from, SshTarget to) throws JSchException {
    ChannelDirectTCPIP channel = (ChannelDirectTCPIP) openChannel("direct-tcpip");
    try {
      Socket relay = from.connectToRelay();
      channel.setInputStream(relay.getInputStream());
      channel.setOutputStream(relay.getOutputStream());
    } catch (IOException e) {
      throw new JSchException(e.getMessage(), e);
    }
    channel.setHost(to.host());
    channel.setPort(to.port());
    channel.connect(millis(to.connectTimeout()));
  }

  private Channel openChannel(String type) throws JSchException {
    Session current = session;
    if (current == null) {
      throw new JSchException("not logged in");
    }
    Channel channel = current.openChannel(type);
    resize(channel, "setLocalWindowSizeMax", WINDOW_BYTES);
    resize(channel, "setLocalWindowSize", WINDOW_BYTES);
    resize(channel, "setLocalPacketSize", PACKET_BYTES);
    return channel;
  }

  /**
   * JSch would make trial keys at each login to see which algorithms it has, though Bouncy Castle
   * is always there, and spend two round trips asking how it may log in.
   */
  private static void skipProbes(Session session) {
    session.setConfig("CheckKexes", "");
    session.setConfig("CheckSignatures", "");
    session.setConfig("CheckCiphers", "");
    session.setConfig("enable_auth_none", "no");
    session.setConfig("enable_pubkey_auth_query", "no");
  }

  // JSch offers no public way, and its own sizes, 1 MiB and 16 KiB, slow every download.
  private static void resize(Channel channel, String setter, int bytes) {
    try {
      Method method = Channel.class.getDeclaredMethod(setter, int.class);
      method.setAccessible(true);
      method.invoke(channel, bytes);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JSch lacks Channel." + setter, e);
    }
  }

  private Thread newThread(Runnable work) {
    Thread thread = new Thread(work);
    threads.add(thread);
    return thread;
  }

  private IOException explain(JSchException fault) {
    if (fault instanceof JSchAlgoNegoFailException) {
      JSchAlgoNegoFailException mismatch = (JSchAlgoNegoFailException) fault;
      return new IOException(
          target
              + " offers only "
              + mismatch.getServerProposal()
              + " for "
              + mismatch.getAlgorithmName()
              + ". Enable one of these in its sshd: "
              + mismatch.getJSchProposal(),
          fault);
    }
    String said = String.valueOf(fault.getMessage());
    if (said.startsWith("Auth ") || said.contains("Too many authentication failures")) {
      return new LoginRefusedException(whyRefused(said), fault);
    }
    Deadline current = deadline;
    boolean late = current != null && System.nanoTime() - current.nanos > 0;
    String reason = current != null && late ? current.reason : fault.getMessage();
    String advice =
        jump == null
            ? ""
            : ". Check that the jump host "
                + jump.target
                + " reaches it, and allows TCP forwarding";
    return new ConnectionLostException(
        "Cannot connect to " + target + ": " + reason + advice, fault);
  }

  /** JSch names the methods that remain, which change only when the key was a partial success. */
  private String whyRefused(String message) {
    Matcher remaining = REMAINING_METHODS.matcher(message);
    if (remaining.find() && !remaining.group(1).equals("publickey")) {
      return target
          + " accepted the key, but asks for a second factor ("
          + remaining.group(1)
          + "), which a server cannot give. Ask the site for an account or an address that is"
          + " exempt from it";
    }
    return target
        + " refused the key '"
        + target.privateKey()
        + (Files.exists(target.certificate())
            ? "' and its certificate. Check the user name, and with ssh-keygen -L that '"
                + target.certificate()
                + "' names that user and has not expired"
            : "'. Check the user name, and that the key's public line is in that user's"
                + " authorized_keys");
  }

  private static int millis(Duration time) {
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, time.toMillis()));
  }

  private static String inWords(Duration time) {
    long millis = time.toMillis();
    return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
  }

  private static final class Deadline {
    final long nanos;
    final String reason;

    Deadline(Duration limit, String reason) {
      this.nanos = System.nanoTime() + limit.toNanos();
      this.reason = reason;
    }
  }
}
