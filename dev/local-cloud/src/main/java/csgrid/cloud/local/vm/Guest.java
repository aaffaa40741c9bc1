package csgrid.cloud.local.vm;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.local.process.Resources;
import csgrid.cloud.local.process.SearchPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * A VM's files and processes. A keeper process ends them all when its input closes, which also
 * happens when this JVM is killed.
 */
public final class Guest implements AutoCloseable {
  /** The only login. */
  public static final String USER = "fogbow";

  private static final String HOME = "/home/" + USER;
  private static final String MARK = "LOCAL_FOGBOW_VM";
  private static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  private static final List<String> SYSTEM =
      List.of("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64");

  /** Holds the VM's own poweroff and sudo, which come before the computer's on its PATH. */
  private static final String FIRMWARE = "/run/vm/bin";

  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

  private final Path disk;
  private final boolean isolated;
  private final String mark = UUID.randomUUID().toString();
  private final Process keeper;
  private final List<String> entrance = new ArrayList<>();
  private boolean ended;

  Guest(Path disk, boolean isolated) throws IOException {
    this.disk = disk;
    this.isolated = isolated;
    Files.createDirectories(disk.resolve("root" + HOME));
    Path firmware = Files.createDirectories(disk.resolve("root" + FIRMWARE));
    for (String name : List.of("poweroff", "sudo")) {
      Files.setPosixFilePermissions(
          Files.writeString(firmware.resolve(name), script(name)),
          PosixFilePermissions.fromString("r-xr-xr-x"));
    }
    // A PATH cannot hold a colon, and without these two the computer's own would be found.
    if (ownPath(FIRMWARE).contains(":") || !Files.isExecutable(firmware.resolve("sudo"))) {
      throw new IOException(
          "A VM cannot run programs from "
              + firmware
              + ". Use a folder with no colon in its path,"
              + " on a disk that allows programs");
    }
    List<String> line = new ArrayList<>(ownSession());
    line.addAll(
        isolated
            ? bubblewrap()
            : List.of("/bin/sh", "-c", script("reaper"), "vm", MARK + "=" + mark));
    keeper = new ProcessBuilder(line).redirectErrorStream(true).start();
    String complaint = keeper.inputReader(UTF_8).readLine();
    if (!"".equals(complaint)) {
      close();
      throw new IOException(Objects.requireNonNullElse(complaint, "A VM's first process ended"));
    }
    if (isolated) {
      long init = keeper.children().findFirst().orElseThrow(IOException::new).pid();
      entrance.addAll(List.of(program("nsenter"), "--target", Long.toString(init)));
      entrance.addAll(List.of("-U", "-m", "-p", "-u", "-r", "-w", "--preserve-credentials"));
    }
    entrance.addAll(ownSession());
  }

  /** Why VMs cannot have file systems of their own here, found by trying in {@code scratch}. */
  public static Optional<String> obstacleToIsolation(Path scratch) throws InterruptedException {
    try (Guest trial = new Guest(scratch, true)) {
      Process entry = trial.start(":");
      String complaint = new String(entry.getErrorStream().readAllBytes(), UTF_8).strip();
      return entry.waitFor() == 0 ? Optional.empty() : Optional.of(complaint);
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** Where the VM's absolute path is in the real file system. */
  Path file(String path) {
    return isolated ? disk.resolve("root" + path) : Path.of(path);
  }

  String home() {
    return ownPath(HOME);
  }

  /** Whether something in it has run {@code poweroff}. */
  boolean wantsPowerOff() {
    return Files.exists(disk.resolve("root" + FIRMWARE).resolveSibling("off"));
  }

  /** Starts a command line as sshd would: in a new session, in the login's home. */
  synchronized Process start(String command) throws IOException {
    if (ended || !keeper.isAlive()) {
      throw new IOException("The VM is gone");
    }
    List<String> line = new ArrayList<>(entrance);
    line.addAll(List.of("/bin/sh", "-c", inAscii(command)));
    ProcessBuilder builder = new ProcessBuilder(line).directory(file(home()).toFile());
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "HOME",
                home(),
                "USER",
                USER,
                "LOGNAME",
                USER,
                "SHELL",
                "/bin/sh",
                "PATH",
                ownPath(FIRMWARE) + ":" + PATH,
                "LANG",
                "C.UTF-8",
                MARK,
                mark));
    return builder.start();
  }

  /** Kills every process and deletes the disk. */
  @Override
  public synchronized void close() throws IOException {
    halt();
    FileTrees.delete(disk);
  }

  /** Kills every process and keeps the disk. */
  synchronized void halt() throws IOException {
    ended = true;
    keeper.getOutputStream().close();
    // Not interruptible, since a cloud that is closing interrupts its threads.
    keeper.onExit().completeOnTimeout(keeper, 10, TimeUnit.SECONDS).join();
  }

  /** How the VM names one of its own folders. */
  private String ownPath(String path) {
    return isolated ? path : disk.resolve("root" + path).toString();
  }

  private static String script(String name) throws IOException {
    return Resources.text("/csgrid/cloud/local/vm/" + name + ".sh");
  }

  private List<String> bubblewrap() throws IOException {
    Files.createDirectories(disk.resolve("root/tmp"));
    String name = String.valueOf(disk.getFileName());
    Map<String, String> ownFiles =
        Map.of(
            "/etc/passwd",
            "root:x:0:0::/root:/bin/sh\n%s:x:1000:1000::%s:/bin/sh\n".formatted(USER, HOME),
            "/etc/hosts",
            "127.0.1.1 " + name + "\n" + Files.readString(Path.of("/etc/hosts")),
            BOOT_ID,
            UUID.randomUUID() + "\n");
    List<String> line = new ArrayList<>(List.of(program("bwrap"), "--unshare-user"));
    line.addAll(List.of("--uid", "1000", "--gid", "1000", "--unshare-pid", "--as-pid-1"));
    line.addAll(List.of("--unshare-uts", "--hostname", name));
    line.addAll(List.of("--bind", disk.resolve("root").toString(), "/", "--proc", "/proc"));
    for (String folder : SYSTEM) {
      line.addAll(List.of("--ro-bind-try", folder, folder));
    }
    line.addAll(List.of("--ro-bind", disk.resolve("root" + FIRMWARE).toString(), FIRMWARE));
    for (Map.Entry<String, String> file : ownFiles.entrySet()) {
      Path source = disk.resolve(Path.of(file.getKey()).getFileName());
      Files.writeString(source, file.getValue());
      line.addAll(List.of("--ro-bind", source.toString(), file.getKey()));
    }
    // --dev would nest a second user namespace, from which nsenter cannot join the others.
    line.addAll(List.of("--tmpfs", "/dev", "--dir", "/dev/shm"));
    for (String device : List.of("null", "zero", "full", "random", "urandom", "tty")) {
      line.addAll(List.of("--dev-bind", "/dev/" + device, "/dev/" + device));
    }
    Map.of("fd", "", "stdin", "/0", "stdout", "/1", "stderr", "/2")
        .forEach(
            (link, fd) -> line.addAll(List.of("--symlink", "/proc/self/fd" + fd, "/dev/" + link)));
    line.addAll(
        List.of("--chdir", HOME, "--setenv", "PATH", PATH, "/bin/sh", "-c", script("init")));
    return line;
  }

  private static List<String> ownSession() {
    return SearchPath.find("setsid", Map.of("PATH", PATH)).map(Path::toString).stream().toList();
  }

  private static String program(String name) throws IOException {
    return SearchPath.find(name, System.getenv())
        .orElseThrow(() -> new IOException(name + " is not installed"))
        .toString();
  }

  /** The JVM would spoil an argument that its locale cannot hold. */
  private static String inAscii(String command) {
    if (command.chars().allMatch(character -> character < 128)) {
      return command;
    }
    StringBuilder escaped = new StringBuilder();
    for (byte next : command.getBytes(UTF_8)) {
      boolean plain = next >= ' ' && next != '\'' && next != '\\';
      escaped.append(plain ? String.valueOf((char) next) : "\\0%03o".formatted(next & 0xff));
    }
    return "eval \"$(printf %b '" + escaped + "')\"";
  }
}
