package csgrid.cloud.protocol.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes an image's files: BusyBox's programs in /bin, and the libraries that they need. */
public final class BusyboxImage {
  private static final String PROGRAMS =
      "sh cat ls id env mkdir rm mv ln stat find sort sleep readlink";

  private BusyboxImage() {}

  /** Skips the test without BusyBox, except under CI. */
  public static void assumeInstalled() {
    assumeTrue(
        Files.exists(Path.of("/bin/busybox")) || System.getenv("CI") != null, "Install busybox");
  }

  public static Path writeTo(Path folder) throws IOException {
    assumeInstalled();
    Path bin = Files.createDirectories(folder.resolve("bin"));
    Files.copy(Path.of("/bin/busybox"), bin.resolve("busybox"), COPY_ATTRIBUTES);
    for (String name : PROGRAMS.split(" ", -1)) {
      Files.createSymbolicLink(bin.resolve(name), Path.of("busybox"));
    }
    Process ldd = new ProcessBuilder("ldd", "/bin/busybox").start();
    Matcher library =
        Pattern.compile("/(\\S+)").matcher(new String(ldd.getInputStream().readAllBytes(), UTF_8));
    while (library.find()) {
      Path copy = folder.resolve(library.group(1));
      Files.createDirectories(copy.getParent());
      Files.copy(Path.of(library.group()), copy, COPY_ATTRIBUTES);
    }
    return folder;
  }
}
