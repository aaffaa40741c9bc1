package csgrid.cloud.mock.cli;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** The file that {@code --config} names. */
final class ConfigFile {
  private ConfigFile() {}

  static Properties read(Path file) throws IOException, Failure {
    if (!Files.exists(file) || Files.isDirectory(file)) {
      throw new Failure("--config " + file + " is not a file. 'sga cloud --dir DIR' writes one");
    }
    Properties settings = new Properties();
    try (Reader reader = Files.newBufferedReader(file)) {
      settings.load(reader);
    } catch (CharacterCodingException | IllegalArgumentException e) {
      throw new Failure("--config " + file + " is not a Java properties file in UTF-8");
    }
    return settings;
  }
}
