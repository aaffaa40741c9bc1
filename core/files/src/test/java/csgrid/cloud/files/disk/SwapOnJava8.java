package csgrid.cloud.files.disk;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Swaps an open folder for a link, and prints what then happens. A test compiles it for Java 8. */
public final class SwapOnJava8 {
  private SwapOnJava8() {}

  public static void main(String[] arguments) throws IOException {
    Path top = Paths.get(arguments[0]);
    RealPath folder = RealPath.of(top).child(Paths.get("a")).makeFolders();
    RealPath file = folder.child(Paths.get("f"));
    file.inFolder(
        here -> {
          Files.move(folder.path(), top.resolve("moved"));
          Files.createSymbolicLink(folder.path(), top.resolve("outside"));
          return Files.write(here, new byte[] {7});
        });
    RealPath moved = RealPath.of(top.resolve("moved/f"));
    try (Handle open = moved.open();
        InputStream in = moved.read()) {
      FileMetadata.setMode(open.path(), 0604);
      open.sync();
      System.out.println(System.getProperty("java.specification.version") + " read " + in.read());
    }
    try {
      file.read().close();
    } catch (Handle.LinkException e) {
      System.out.println("refused");
    }
  }
}
