package csgrid.cloud.core.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.files.FileNames;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** The computer that this server runs on, which helps to tell a journal from its copies. */
public final class ServerHost {
  private static final Path KERNEL_HOST_NAME = Paths.get("/proc/sys/kernel/hostname");

  private ServerHost() {}

  /** The kernel's answer comes first, because Java's fails for a name that does not resolve. */
  public static String name() throws IOException {
    return Files.isReadable(KERNEL_HOST_NAME)
        ? String.join("", Files.readAllLines(KERNEL_HOST_NAME, UTF_8))
        : InetAddress.getLocalHost().getHostName();
  }

  /** Where a journal's folder is. Its lock keeps out a second server in the same place. */
  public static String placeOf(Path folder) throws IOException {
    return FileNames.printable(FileNames.textOf(folder.toRealPath()) + " on " + name());
  }
}
