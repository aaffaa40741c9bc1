package csgrid.cloud.executor.linux;

import java.io.IOException;
import java.nio.file.Path;

/** Calls on one file that every command needs, and that cost far more in Java's own form. */
public final class Inodes {
  private Inodes() {}

  /** No link is followed. */
  public static void changeOwner(Path file, int user, int group) throws IOException {
    Libc.call("change the owner of a file", () -> Libc.lchown(Libc.text(file), user, group));
  }

  /** Java would throw and catch an exception where there is no file. */
  public static boolean isLink(Path file) {
    return Libc.readlink(Libc.text(file), new byte[1], 1) >= 0;
  }
}
