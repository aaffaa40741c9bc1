package csgrid.cloud.local.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** File operations that the JDK lacks. */
public final class Folders {
  private Folders() {}

  /** Where this user's copies of outside programs are kept. */
  public static Path cache(Map<String, String> environment) {
    Path chosen = Path.of(environment.getOrDefault("XDG_CACHE_HOME", ""));
    Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    Path base = chosen.isAbsolute() ? chosen : home.toAbsolutePath().resolve(".cache");
    return base.resolve("csgrid-cloud");
  }

  /** Writes a file that only its owner can read and that nobody sees half written. */
  public static void writePrivate(Path file, String text) throws IOException {
    Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", null);
    Files.writeString(draft, text);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
