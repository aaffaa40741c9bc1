package csgrid.cloud.ssh;

import csgrid.cloud.files.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A private OpenSSH sshd on loopback, which lets the current user in with a key of its own. */
public final class OpenSshServer implements AutoCloseable {
  private static final Path SSHD = Path.of("/usr/sbin/sshd");
  private static final String LOOPBACK = "127.0.0.1";

  private final Path folder;
  private final List<String> keyTypes;
  private final List<String> options;
  private int port;
  private Process process;

  private OpenSshServer(Path folder, List<String> keyTypes, List<String> options) {
    this.folder = folder.toAbsolutePath();
    this.keyTypes = keyTypes;
    this.options = options;
  }

  public static boolean isInstalled() {
    return Files.isExecutable(SSHD);
  }

  /** Starts with an Ed25519 host key. Without sshd the test is skipped, or fails under CI. */
  public static OpenSshServer start(Path folder) throws IOException {
    return start(folder, List.of("ed25519"));
  }

  /**
   * Starts a server that keeps its keys and log in the folder.
   *
   * @param keyTypes host key types as {@code ssh-keygen -t} names them
   * @param options lines of sshd_config, which win over the defaults
   */
  public static OpenSshServer start(Path folder, List<String> keyTypes, String... options)
      throws IOException {
    require(SSHD, "Install openssh-server to test against " + SSHD);
    OpenSshServer server = new OpenSshServer(folder, keyTypes, List.of(options));
    server.prepare();
    for (int attempt = 1; ; attempt++) {
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK))) {
        server.port = free.getLocalPort();
      }
      try {
        server.restart();
        return server;
      } catch (IOException portMayBeTaken) {
        if (attempt == 3) {
          throw portMayBeTaken;
        }
      }
    }
  }

  /** A host that has no programs but BusyBox's. */
  public static OpenSshServer startWithBusyBox(Path folder) throws IOException {
    Path installed = Path.of("/bin/busybox");
    require(installed, "Install busybox to test against its shell and tar");
    Path programs = Files.createDirectories(folder.resolve("bin")).toAbsolutePath();
    // A copy, because JUnit warns of each link that leads out of a temporary folder.
    Path busyBox = Files.copy(installed, programs.resolve("busybox"));
    if (!hasEnded(
        new ProcessBuilder("" + busyBox, "--install", "-s", "" + programs).start(), 60_000)) {
      throw new IOException("busybox did not install its links");
    }
    return startAfter(folder, "export PATH=" + Shell.quote(programs.toString()));
  }

  /** A host where writing fails, as on a full disk, once a file reaches about a megabyte. */
  public static OpenSshServer startWithSmallDisk(Path folder) throws IOException {
    return startAfter(folder, "trap '' XFSZ; ulimit -f 1024");
  }

  /** A host whose login shell runs one line before each command. */
  public static OpenSshServer startAfter(Path folder, String line) throws IOException {
    return start(
        folder, List.of("ed25519"), "ForceCommand " + line + "; eval \"$SSH_ORIGINAL_COMMAND\"");
  }

  /** Skips the test if a program is missing, except under CI, where it fails. */
  public static void require(Path program, String advice) throws IOException {
    if (!Files.isExecutable(program)) {
      if (System.getenv("CI") != null) {
        throw new IOException(advice);
      }
      Assumptions.abort(advice);
    }
  }

  /** Expects the first host key as it is now. */
  public SshTarget target() {
    return SshTarget.builder()
        .host(LOOPBACK)
        .port(port)
        .user(System.getProperty("user.name"))
        .privateKey(folder.resolve("user_key"))
        .hostKeys(HostKeys.expect(hostKeyLine()))
        .build();
  }

  /** The same target as {@code ssh_*} settings. */
  public Properties settings() {
    SshTarget target = target();
    Properties settings = new Properties();
    settings.setProperty(SshSettings.HOST.key(), target.host());
    settings.setProperty(SshSettings.PORT.key(), String.valueOf(port));
    settings.setProperty(SshSettings.USER.key(), target.user());
    settings.setProperty(SshSettings.PRIVATE_KEY.key(), target.privateKey().toString());
    settings.setProperty(SshSettings.HOST_KEY.key(), hostKeyLine());
    return settings;
  }

  public String hostKeyLine() {
    return hostKeyLine(keyTypes.get(0));
  }

  public String hostKeyLine(String keyType) {
    try {
      return KeyPairs.publicLine(hostKey(keyType));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Lets another key in as well. */
  public void authorize(String publicLine) throws IOException {
    Path file = folder.resolve("authorized_keys");
    Files.writeString(file, (Files.exists(file) ? Files.readString(file) : "") + publicLine + "\n");
  }

  /** How many logins there have been since the last start. */
  public long logins() throws IOException {
    return log().lines().filter(line -> line.startsWith("Accepted publickey")).count();
  }

  /** How many connections have offered a key in vain since the last start. */
  public long refusals() throws IOException {
    return log().lines().filter(line -> line.contains(" authenticating user ")).count();
  }

  /** Kills the sshd processes that serve connections, and leaves what they started running. */
  public void dropConnections() {
    sessionsOf(process.toHandle()).toList().forEach(ProcessHandle::destroyForcibly);
  }

  /** Drops the connections and stops listening. */
  public void stop() {
    if (process != null && process.isAlive()) {
      dropConnections();
      process.destroyForcibly().onExit().join();
    }
  }

  /** Stops if need be, and listens again on the same port. */
  public void restart() throws IOException {
    stop();
    Path config = Files.write(folder.resolve("sshd_config"), config());
    process =
        new ProcessBuilder(SSHD.toString(), "-D", "-e", "-f", config.toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("sshd.log").toFile())
            .start();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (!log().contains("Server listening")) {
      if (hasEnded(process, 5) || System.nanoTime() > deadline) {
        stop();
        throw new IOException("sshd did not start: " + log());
      }
    }
  }

  /** Comes back as another machine would: on the same port, with new host keys. */
  public void restartWithNewHostKeys() throws IOException {
    makeHostKeys();
    restart();
  }

  @Override
  public void close() {
    stop();
  }

  private void prepare() throws IOException {
    Files.createDirectories(folder.resolve("home"));
    if (System.getProperty("user.name").equals("root")) {
      // Debian's sshd needs it when run as root, and only its service would create it.
      Files.createDirectories(Path.of("/run/sshd"));
    }
    SshKeyPair user = KeyPairs.generate();
    KeyPairs.writePrivateKey(folder.resolve("user_key"), user.privateText());
    authorize(user.publicLine());
    makeHostKeys();
  }

  private void makeHostKeys() throws IOException {
    for (String type : keyTypes) {
      Path key = hostKey(type);
      Files.deleteIfExists(key);
      if (type.equals("ed25519")) {
        KeyPairs.writePrivateKey(key, KeyPairs.generate().privateText());
        continue;
      }
      String bits = type.equals("rsa") ? "2048" : type.equals("dsa") ? "1024" : "256";
      Process keygen =
          new ProcessBuilder("ssh-keygen", "-q", "-t", type, "-b", bits, "-N", "", "-f", "" + key)
              .start();
      if (!hasEnded(keygen, 60_000) || keygen.exitValue() != 0) {
        throw new IOException("ssh-keygen made no " + type + " key");
      }
    }
  }

  private List<String> config() {
    List<String> lines = new ArrayList<>(options);
    keyTypes.forEach(type -> lines.add("HostKey \"" + hostKey(type) + "\""));
    lines.addAll(
        List.of(
            "ListenAddress " + LOOPBACK + ":" + port,
            "AuthorizedKeysFile \"" + folder.resolve("authorized_keys") + "\"",
            // An empty home keeps the developer's own login scripts out of the tests.
            "SetEnv \"HOME=" + folder.resolve("home") + "\"",
            "PidFile none",
            "StrictModes no",
            "UsePAM no",
            "PasswordAuthentication no",
            "KbdInteractiveAuthentication no",
            "PermitUserRC no",
            "DisableForwarding yes",
            "Subsystem sftp internal-sftp"));
    return lines;
  }

  private Path hostKey(String type) {
    return folder.resolve("host_key_" + type);
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("sshd.log"));
  }

  private static Stream<ProcessHandle> sessionsOf(ProcessHandle parent) {
    return parent
        .children()
        .filter(child -> child.info().command().orElse("sshd").contains("sshd"))
        .flatMap(child -> Stream.concat(sessionsOf(child), Stream.of(child)));
  }

  private static boolean hasEnded(Process process, long millis) throws IOException {
    try {
      return process.waitFor(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("Interrupted", e);
    }
  }
}
