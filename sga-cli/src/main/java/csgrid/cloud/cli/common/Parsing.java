package csgrid.cloud.cli.common;

import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.TypeConversionException;

/** The rules by which every command's words are read. */
public final class Parsing {
  private Parsing() {}

  /** They also reach the subcommands that {@code command} already has. */
  public static CommandLine withRules(CommandLine command) {
    return command.setExpandAtFiles(false).registerConverter(Path.class, Parsing::path);
  }

  /** An unset variable in a script must not come to mean the current folder. */
  private static Path path(String text) {
    if (text.isEmpty()) {
      throw new TypeConversionException("it is empty. Give a path, or . for the current folder");
    }
    return Path.of(text);
  }
}
