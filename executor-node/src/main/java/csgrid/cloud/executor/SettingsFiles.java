package csgrid.cloud.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.protocol.settings.Secret;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/**
 * The merged text of the executor's settings files.
 *
 * @param confidential the files themselves and those that they name as holding secrets
 */
record SettingsFiles(Properties properties, List<Path> confidential) {
  /** A later file overrides an earlier one. */
  static SettingsFiles read(List<Path> files) throws IOException {
    Properties properties = new Properties();
    for (Path file : files) {
      try (Reader text = Files.newBufferedReader(file, UTF_8)) {
        properties.load(text);
      } catch (IOException | IllegalArgumentException e) {
        throw new IOException(
            "Cannot read the settings in "
                + file
                + " ("
                + e
                + "). It must be a readable UTF-8 properties file",
            e);
      }
    }
    List<Path> confidential = new ArrayList<>(files);
    for (String key : properties.stringPropertyNames()) {
      String value = properties.getProperty(key).trim();
      if (value.startsWith(Secret.FILE_PREFIX) && value.indexOf('\0') < 0) {
        confidential.add(Path.of(value.substring(Secret.FILE_PREFIX.length())));
      }
    }
    return new SettingsFiles(properties, confidential);
  }
}
