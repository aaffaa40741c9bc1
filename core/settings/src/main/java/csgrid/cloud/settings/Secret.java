package csgrid.cloud.settings;

import csgrid.cloud.text.TextFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** A value that must stay out of logs and messages. */
public final class Secret {
  public static final String FILE_PREFIX = "file:";
  private static final String ENV_PREFIX = "env:";
  private static final int MOST_MEGABYTES = 1;
  static final Secret NONE = new Secret("");

  private final String value;

  private Secret(String value) {
    this.value = value;
  }

  /** Whether a setting's text says where a secret is, and so is itself safe to show. */
  public static boolean isReference(String text) {
    return text.startsWith(FILE_PREFIX) || text.startsWith(ENV_PREFIX);
  }

  /** Follows a reference, and throws {@link IllegalArgumentException} if it leads to nothing. */
  public static Secret resolve(String text) {
    String value = text;
    if (text.startsWith(FILE_PREFIX)) {
      value = read(text.substring(FILE_PREFIX.length()));
    } else if (text.startsWith(ENV_PREFIX)) {
      value = System.getenv(text.substring(ENV_PREFIX.length()));
    }
    return stripped(value, text);
  }

  /** The same for a file that is open already. */
  public static Secret read(InputStream content, Path file) throws IOException {
    return stripped(TextFiles.read(content, file, MOST_MEGABYTES), FILE_PREFIX + file);
  }

  private static Secret stripped(@Nullable String value, String text) {
    if (value == null || value.trim().isEmpty()) {
      throw new IllegalArgumentException(text + " is empty or not set. Put the secret there");
    }
    return new Secret(value.trim());
  }

  private static String read(String file) {
    try {
      return TextFiles.read(Paths.get(file), MOST_MEGABYTES);
    } catch (FileSystemException | InvalidPathException e) {
      throw new IllegalArgumentException(
          "cannot read the file " + file + ". Check its path and permissions", e);
    } catch (IOException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  public String reveal() {
    return value;
  }

  @Override
  public String toString() {
    return "(secret)";
  }
}
