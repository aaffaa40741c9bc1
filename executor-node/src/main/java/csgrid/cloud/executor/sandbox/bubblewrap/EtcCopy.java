package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.view.ShownPaths;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A copy of the parts of /etc that programs need. One mount of it costs a command far less than one
 * for each part. It is made again when software has been installed. Thread-safe.
 */
final class EtcCopy {
  /** Files that differ for each command. The copy has links to them. */
  static final String NAMES = "/run/sga-names";

  private static final Logger LOG = LoggerFactory.getLogger(EtcCopy.class);
  private static final Path ETC = Path.of("/etc");
  private static final List<String> OWN = List.of("passwd", "group", "hosts", "resolv.conf");
  private static final List<String> WATCHED = List.of("", "alternatives", "ssl/certs");
  private static final long SHORTEST_LIFE_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long BETWEEN_LOOKS_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final Path home;
  private final List<Path> hidden;
  private List<Long> times = List.of();
  private long lookAt = System.nanoTime();
  private int version;

  /** Older copies stay in {@code home} until the next start, since commands may still see them. */
  EtcCopy(Path home, List<Path> hidden) throws IOException {
    FileTrees.delete(home);
    this.home = Files.createDirectories(home);
    this.hidden = hidden;
  }

  synchronized Path current() throws IOException {
    if (System.nanoTime() - lookAt >= 0) {
      lookAt = System.nanoTime() + (renewIfStale() ? SHORTEST_LIFE_NANOS : BETWEEN_LOOKS_NANOS);
    }
    return home.resolve(Integer.toString(version));
  }

  private boolean renewIfStale() throws IOException {
    List<Long> now =
        WATCHED.stream().map(name -> ETC.resolve(name).toFile().lastModified()).toList();
    if (now.equals(times)) {
      return false;
    }
    Path next = home.resolve(Integer.toString(version + 1));
    FileTrees.delete(next);
    fill(next);
    version++;
    times = now;
    return true;
  }

  private void fill(Path copy) throws IOException {
    Files.setAttribute(Files.createDirectory(copy), "unix:mode", 0755);
    List<Path> parts = parts();
    // Links at the top are followed, since they may lead to what a command cannot see.
    List<String> words = new ArrayList<>(List.of(Programs.find("env"), "-C", ETC.toString()));
    words.addAll(List.of(Programs.find("cp"), "-aH", "--parents", "-t", copy.toString(), "--"));
    parts.forEach(part -> words.add(ETC.relativize(part).toString()));
    Processes.Answer copied = Processes.run(words);
    if (copied.text().contains("No space left on device")) {
      throw new IOException("cannot copy parts of /etc: No space left on device");
    } else if (!copied.succeeded()) {
      LOG.debug("Commands will lack some of /etc: {}", copied.text());
    }
    for (Path part : parts) {
      for (Path secret : SystemView.hiddenIn(part, hidden)) {
        FileTrees.delete(copy.resolve(ETC.relativize(secret)));
      }
    }
    for (String name : OWN) {
      Files.createSymbolicLink(copy.resolve(name), Path.of(NAMES, name));
    }
  }

  private static List<Path> parts() throws IOException {
    List<Path> parts = new ArrayList<>();
    ShownPaths.ETC.stream()
        .filter(name -> name.contains("/"))
        .map(ETC::resolve)
        .forEach(parts::add);
    String pattern = "{" + String.join(",", ShownPaths.ETC) + "}";
    try (DirectoryStream<Path> found = Files.newDirectoryStream(ETC, pattern)) {
      found.forEach(parts::add);
    }
    parts.removeIf(part -> !Files.exists(part));
    return parts;
  }
}
