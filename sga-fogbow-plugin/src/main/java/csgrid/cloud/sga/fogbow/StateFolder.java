package csgrid.cloud.sga.fogbow;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** A private folder with one versioned JSON file for each name. Writes are whole and durable. */
final class StateFolder<T> {
  private static final int VERSION = 1;
  private static final String SUFFIX = ".json";
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");

  private final Path folder;
  private final Class<T> type;

  StateFolder(Path folder, Class<T> type) throws IOException {
    this.folder = DurableFiles.folder(folder);
    this.type = type;
    // A crash may have left a draft, with a secret in it.
    try (DirectoryStream<Path> drafts = Files.newDirectoryStream(folder, ".*.{part,tmp}")) {
      for (Path draft : drafts) {
        Files.delete(draft);
      }
    }
  }

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  Path file(String name) {
    return file(name, SUFFIX);
  }

  Path file(String name, String suffix) {
    if (!isName(name)) {
      throw new IllegalArgumentException("\"" + name + "\" cannot name a file in " + folder);
    }
    return folder.resolve(name + suffix);
  }

  Set<String> names() throws IOException {
    Set<String> names = new TreeSet<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*" + SUFFIX)) {
      for (Path file : files) {
        String name = String.valueOf(file.getFileName());
        names.add(name.substring(0, name.length() - SUFFIX.length()));
      }
    }
    names.removeIf(name -> !isName(name));
    return names;
  }

  // The parser's own message is left out, because it may quote a secret.
  @SuppressWarnings("UnusedException")
  Optional<T> read(String name) throws IOException {
    try {
      JsonNode fields = Json.MAPPER.readTree(Files.readAllBytes(file(name)));
      if (fields.path("version").asInt() > VERSION) {
        throw new IOException(
            file(name) + " was written by a later version of the plugin. Use that version");
      }
      if (fields.path("version").asInt() == VERSION) {
        return Optional.of(Json.MAPPER.treeToValue(fields, type));
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (JsonProcessingException e) {
      throw new DamageException(file(name));
    }
    throw new DamageException(file(name));
  }

  /** Takes a damaged file for a missing one. */
  Optional<T> readIfSound(String name) throws IOException {
    try {
      return read(name);
    } catch (DamageException e) {
      return Optional.empty();
    }
  }

  void write(String name, T value) throws IOException {
    ObjectNode fields = Json.MAPPER.valueToTree(value);
    DurableFiles.write(file(name), Json.MAPPER.writeValueAsBytes(fields.put("version", VERSION)));
  }

  void remove(String name) throws IOException {
    Files.deleteIfExists(file(name));
  }

  private static final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    DamageException(Path file) {
      super(file + " is damaged. Restore it, or remove it");
    }
  }
}
