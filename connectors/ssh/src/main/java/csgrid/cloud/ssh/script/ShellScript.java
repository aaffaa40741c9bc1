package csgrid.cloud.ssh.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.IOUtils;

/** A script from the class path, which runs on a machine without being installed there. */
public final class ShellScript {
  private static final String FIRST_LINE = "#!/bin/sh\n";

  private final String text;

  public ShellScript(Class<?> beside, String name) {
    try {
      // Comments and indentation go, since a remote shell reads a script a byte at a time.
      text =
          IOUtils.toString(requireNonNull(beside.getResource(name), name), UTF_8)
              .replaceAll("(?m)^ *(#.*\n|\n)?", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The script as a program's file would hold it. */
  public String text() {
    return FIRST_LINE + text;
  }

  public byte[] bytes() {
    return text().getBytes(UTF_8);
  }

  /** The script with its arguments set. */
  public String with(Object... arguments) {
    return withAll(Arrays.asList(arguments));
  }

  public String withAll(List<?> arguments) {
    StringBuilder script = new StringBuilder(FIRST_LINE + "set --");
    arguments.forEach(word -> script.append(' ').append(word(word.toString())));
    return script.append('\n').append(text).toString();
  }

  /** A script travels as UTF-8, so a name that is not has to be spelled in octal. */
  private static String word(String text) {
    if (FileNames.isUtf8(text)) {
      return Shell.quote(text);
    }
    StringBuilder word = new StringBuilder("'");
    for (byte next : FileNames.toBytes(text)) {
      if (next < 0) {
        word.append("'\"$(printf '\\").append(Integer.toOctalString(next & 0xff)).append("')\"'");
      } else {
        word.append(next == '\'' ? "'\\''" : String.valueOf((char) next));
      }
    }
    return word.append('\'').toString();
  }
}
