package csgrid.cloud.executor.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.executor.linux.Inodes;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whom a command runs as: the executor's own user, or under root an unprivileged one. */
public record CommandUser(String name, int uid, int gid) {
  private static final CommandUser EXECUTOR = current();

  public static CommandUser executor() {
    return EXECUTOR;
  }

  public boolean isRoot() {
    return uid == 0;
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
        new CommandUser(
            fields[0], Integer.parseUnsignedInt(fields[2]), Integer.parseUnsignedInt(fields[3]));
    if (user.uid() == 0 || user.gid() == 0) {
      throw new IOException(
          "sga_command_user is "
              + name
              + ", whose user or group is root. Name an unprivileged one");
    }
    return user;
  }

  /** Makes a file this user's, unless that is the executor's own. No link is followed. */
  public void give(Path file) throws IOException {
    if (uid != EXECUTOR.uid()) {
      Inodes.changeOwner(file, uid, gid);
    }
  }

  public void giveAll(Path folder) throws IOException {
    if (uid != EXECUTOR.uid()) {
      give(folder);
      if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
        for (Path child : FileTrees.list(folder)) {
          giveAll(child);
        }
      }
    }
  }

  private static CommandUser current() {
    try {
      // The kernel gives a process's folder to its user.
      Path self = Path.of("/proc/self");
      String name = System.getProperty("user.name", "");
      return new CommandUser(
          name.matches("\\w[\\w.@-]*") ? name : "sga",
          (Integer) Files.getAttribute(self, "unix:uid"),
          (Integer) Files.getAttribute(self, "unix:gid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
