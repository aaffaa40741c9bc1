package csgrid.cloud.executor.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** The unprivileged user that an executor running as root gives its commands. */
public record CommandUser(int uid, int gid) {
  public static boolean executorIsRoot() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .anyMatch(line -> line.matches("Uid:\\s+\\d+\\s+0\\s.*"));
  }

  public static CommandUser named(String name) throws IOException, InterruptedException {
    Process getent = new ProcessBuilder("getent", "passwd", name).start();
    String[] fields = new String(getent.getInputStream().readAllBytes(), UTF_8).split(":", -1);
    if (getent.waitFor() != 0 || fields.length < 4) {
      throw new IOException(
          "sga_command_user is %s, but this machine has no such user. Create it: useradd --system %s"
              .formatted(name, name));
    }
    CommandUser user =
        new CommandUser(Integer.parseUnsignedInt(fields[2]), Integer.parseUnsignedInt(fields[3]));
    if (user.uid() == 0 || user.gid() == 0) {
      throw new IOException(
          "sga_command_user is "
              + name
              + ", whose user or group is root. Name an unprivileged one");
    }
    return user;
  }

  public void give(Path file, LinkOption... links) throws IOException {
    Files.setAttribute(file, "unix:uid", uid, links);
    Files.setAttribute(file, "unix:gid", gid, links);
  }

  /** Shell words that run what follows them as this user, with no other group or capability. */
  String shellPrefix() {
    return "setpriv --reuid=%s --regid=%s --clear-groups --no-new-privs"
            .formatted(Integer.toUnsignedString(uid), Integer.toUnsignedString(gid))
        + " --inh-caps=-setuid,-setgid,-dac_read_search";
  }
}
