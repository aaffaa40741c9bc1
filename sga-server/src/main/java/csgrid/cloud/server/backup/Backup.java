package csgrid.cloud.server.backup;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.LastRun;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.sga.SgaIdentity;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A backup is a private folder: {@code folder/} is the server's own, and {@code journals/N/} is the
 * folder of an SGA whose journal lies elsewhere. Use it from another process than the server's.
 */
public final class Backup {
  private static final String CONTENTS = "backup.json";
  private static final String FOLDER = "folder";

  /** What belongs to one run: the lock, the address, and a local cloud's machines. */
  private static final String PASSING =
      "glob:{serve.lock,address.json,local-*/machines,local-*/disks,local-*/vms}";

  /**
   * The content of {@code backup.json}.
   *
   * @param folder where the server's folder was
   * @param journals where each of the other folders was
   */
  public record Contents(int version, String made, String folder, List<String> journals) {}

  private Backup() {}

  /**
   * Each part is copied after the one that refers to it: the commands, then the journals, then the
   * files. So the copy is one that a crash could have left, and a server carries on from it.
   */
  public static Contents make(ServerFolder server, Path target) throws IOException {
    LastRun last =
        LastRun.read(server)
            .orElseThrow(
                () ->
                    new IOException(
                        "No server has run in " + server.path() + ". Name its folder with --dir"));
    Path home = server.path().toRealPath();
    List<Path> journals =
        last.sgas().stream()
            .map(SgaIdentity::persistencePath)
            .filter(path -> !path.isEmpty())
            .map(Path::of)
            .distinct()
            .toList();
    List<Path> outside = journals.stream().filter(journal -> !journal.startsWith(home)).toList();
    Path draft = draftFor(target, Stream.concat(Stream.of(home), outside.stream()).toList());
    try {
      PathMatcher passing = FileSystems.getDefault().getPathMatcher(PASSING);
      Predicate<Path> wanted = path -> !passing.matches(home.relativize(path));
      Path folder = draft.resolve(FOLDER);
      FolderCopy.databases(server.state(), folder.resolve("state"));
      for (Path journal : journals) {
        int place = outside.indexOf(journal);
        FolderCopy.databases(
            journal,
            place < 0 ? folder.resolve(home.relativize(journal)) : journalIn(draft, place));
      }
      for (int place = 0; place < outside.size(); place++) {
        FolderCopy.rest(outside.get(place), journalIn(draft, place), path -> !path.equals(home));
      }
      FolderCopy.rest(home, folder, wanted);
      Contents contents =
          new Contents(
              ServerFolder.VERSION,
              Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
              home.toString(),
              outside.stream().map(Path::toString).toList());
      ServerFolder.write(draft.resolve(CONTENTS), contents);
      FolderCopy.sync(draft);
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      return contents;
    } finally {
      FileTrees.delete(draft);
    }
  }

  /** Fills a new folder. Journals from elsewhere go back there, and never over one that exists. */
  public static Contents restore(Path backup, ServerFolder server)
      throws IOException, ServiceException {
    Path description = backup.resolve(CONTENTS);
    if (!Files.isRegularFile(description)) {
      throw new IOException(backup + " is not a backup. Give a folder that 'sga backup' made");
    }
    Contents contents = ServerFolder.read(description, Contents.class).orElseThrow();
    if (Files.exists(server.lastRun()) || Files.exists(server.path().resolve("state"))) {
      throw new IOException(
          server.path() + " already holds a server's state. Move it away, or give another --dir");
    }
    for (int place = 0; place < contents.journals.size(); place++) {
      FolderCopy.refuseToReplaceDatabases(
          journalIn(backup, place), Path.of(contents.journals.get(place)));
    }
    Closeable claim = server.claim();
    try (claim) {
      for (int place = 0; place < contents.journals.size(); place++) {
        Path journal = Path.of(contents.journals.get(place));
        FolderCopy.whole(journalIn(backup, place), journal);
        FolderCopy.sync(journal);
      }
      FolderCopy.whole(backup.resolve(FOLDER), server.path());
      moveJournals(server, Path.of(contents.folder));
      FolderCopy.sync(server.path());
    }
    return contents;
  }

  /** The journals inside the folder have moved with it, and must still count as the same. */
  private static void moveJournals(ServerFolder server, Path before) throws IOException {
    LastRun last = LastRun.read(server).orElseThrow();
    Path now = server.path().toRealPath();
    List<SgaIdentity> sgas = new ArrayList<>();
    for (SgaIdentity sga : last.sgas()) {
      Path journal = Path.of(sga.persistencePath());
      Path moved = journal.startsWith(before) ? now.resolve(before.relativize(journal)) : journal;
      sgas.add(new SgaIdentity(sga.connector(), sga.name(), moved.toString()));
    }
    ServerFolder.write(server.lastRun(), new LastRun(last.version(), last.settled(), sgas));
  }

  private static Path draftFor(Path target, List<Path> sources) throws IOException {
    Path parent = target.toAbsolutePath().getParent();
    if (parent == null || Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw new IOException(target + " exists. Give the name of a new folder");
    }
    Path real = parent.toFile().getCanonicalFile().toPath();
    for (Path source : sources) {
      if (real.startsWith(source)) {
        throw new IOException(
            "The backup cannot lie in " + source + ", which it copies. Put it elsewhere");
      }
    }
    return Files.createTempDirectory(Files.createDirectories(real), ".sga-backup-");
  }

  private static Path journalIn(Path backup, int place) {
    return backup.resolve("journals").resolve(String.valueOf(place));
  }
}
