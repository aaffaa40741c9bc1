package csgrid.cloud.executor.linux;

import java.io.IOException;
import java.nio.file.Path;

/** Changes whose a file is. Java would take two calls, and parse an attribute's name for each. */
public final class Owners {
  private Owners() {}

  /** No link is followed. */
  public static void change(Path file, int user, int group) throws IOException {
    Libc.call("change the owner of a file", () -> Libc.lchown(Libc.text(file), user, group));
  }
}
