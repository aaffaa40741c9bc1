package csgrid.cloud.mock;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A user's folder on the server. Commands run in a copy of it, and their changes return to it. */
public final class Project {
  private final String user;
  private final String name;
  private final Path folder;

  Project(String user, String name, Path folder) {
    this.user = user;
    this.name = name;
    this.folder = folder;
  }

  public String user() {
    return user;
  }

  public String name() {
    return name;
  }

  /** What {@code IProjectService} knows this project by. */
  public String id() {
    return user + "/" + name;
  }

  public Path folder() {
    return folder;
  }

  /** Writes a text file, with its parent folders. */
  public Path write(String path, String text) throws IOException {
    Path file = LocalTree.inside(folder, path);
    Files.createDirectories(file.getParent());
    return Files.write(file, text.getBytes(UTF_8));
  }

  public String read(String path) throws IOException {
    return new String(Files.readAllBytes(LocalTree.inside(folder, path)), UTF_8);
  }
}
