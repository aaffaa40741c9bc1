package csgrid.cloud.cli.serve;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.cli.client.CommandPages;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.SgaServer;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;

/** A lasting folder for the files of one {@code sga run} that have no place in its project. */
final class KeptFiles {
  private static final String DELETED = "deleted";
  private static final String CLASHES = "sga-clashes";

  private final Path runs;
  private final Path folder;
  private final Display display;

  KeptFiles(Path runs, String id, Display display) {
    this.runs = runs.toAbsolutePath().normalize();
    this.folder = this.runs.resolve(id);
    this.display = display;
  }

  Path folder() {
    return folder;
  }

  boolean exists() {
    return Files.exists(folder);
  }

  /** Keeps what the commands deleted, and the versions on which a command's machines disagreed. */
  void keepFromOutput(CommandPages commands, Path project) throws IOException, ServiceException {
    commands.forEach(
        command -> {
          Path output = Path.of(command.outputFolder());
          if (Files.isDirectory(output.resolve(DELETED), NOFOLLOW_LINKS)) {
            Path target = PrivateFiles.folder(folder).resolve(DELETED);
            copy(
                output.resolve(DELETED),
                command.sweep() == null ? target : target.resolve(command.id()));
          }
          keepClashes(output, project);
        });
    if (exists()) {
      display.event(
          "The files that were deleted are kept for %d days in %s"
              .formatted(SgaServer.DEFAULT_RETENTION.toDays(), folder.resolve(DELETED)));
    }
    removeExpired();
  }

  /** These are results, so they stay until their user removes them. */
  void keepUnfetched(CommandService service) throws IOException, ServiceException {
    Path target = PrivateFiles.folder(folder).resolve("unfetched");
    Selection unfetched = Selection.ALL.only(Selection.State.UNFETCHED);
    Affected fetched = service.fetch(new FetchRequest(unfetched, target.toString(), false));
    if (!fetched.problems().isEmpty()) {
      throw new IOException(String.join("; ", fetched.problems()));
    }
    display.event("The versions that were not fetched are kept in " + target);
  }

  private void keepClashes(Path output, Path project) throws IOException {
    if (!Files.isDirectory(output)) {
      return;
    }
    try (DirectoryStream<Path> clashes = Files.newDirectoryStream(output, CLASHES + "*")) {
      for (Path source : clashes) {
        Path target = project.resolve(CLASHES);
        for (int n = 2; Files.exists(target, NOFOLLOW_LINKS); n++) {
          target = project.resolve(CLASHES + "-" + n);
        }
        copy(source, target);
        display.event("The versions that lost a clash are in " + target);
      }
    }
  }

  /** With no server to do it, each run clears up after the earlier ones. */
  private void removeExpired() {
    Instant oldest = Instant.now().minus(SgaServer.DEFAULT_RETENTION);
    for (File run : requireNonNullElse(runs.toFile().listFiles(), new File[0])) {
      Path deleted = run.toPath().resolve(DELETED);
      try {
        if (Files.exists(deleted)
            && Files.getLastModifiedTime(deleted).toInstant().isBefore(oldest)) {
          boolean alone = requireNonNullElse(run.list(), new String[0]).length == 1;
          FileTrees.delete(alone ? run.toPath() : deleted);
        }
      } catch (IOException e) {
        display.event("Warning: cannot remove " + deleted + ": " + Failure.describe(e));
      }
    }
  }

  private static void copy(Path source, Path target) throws IOException {
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.toList()) {
        Path copy = target.resolve(source.relativize(file));
        if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
          Files.createDirectories(copy);
        } else {
          Files.copy(file, copy, NOFOLLOW_LINKS, COPY_ATTRIBUTES);
        }
      }
    }
  }
}
