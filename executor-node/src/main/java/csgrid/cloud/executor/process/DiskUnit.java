package csgrid.cloud.executor.process;

import csgrid.cloud.executor.linux.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The two things of which a disk can run out. */
public enum DiskUnit {
  BYTES,
  FILES;

  private static final Pattern TOTAL = Pattern.compile("^(\\d{1,15})\ttotal$", Pattern.MULTILINE);

  /** What the folders take, with the deleted files that the processes hold open. */
  long takenBy(List<Path> folders, List<Long> pids) throws IOException {
    Map<Object, Long> deleted = new HashMap<>();
    pids.forEach(pid -> deleted.putAll(ProcessStat.deletedFiles(pid)));
    return this == FILES
        ? du("--inodes", folders) + deleted.size()
        : (du("-k", folders) << 10) + deleted.values().stream().mapToLong(Long::longValue).sum();
  }

  public String describe(long amount) {
    return this == FILES ? amount + " files" : (amount >> 20) + " MiB";
  }

  // Unlike Java, du counts blocks and not holes, and goes to any depth. Files may vanish under it.
  private static long du(String unit, List<Path> folders) throws IOException {
    List<String> words = new ArrayList<>(List.of(Programs.find("du"), "-csx", unit, "--"));
    folders.stream().map(Path::toString).forEach(words::add);
    return TOTAL
        .matcher(Processes.run(words).text())
        .results()
        .mapToLong(total -> Long.parseLong(total.group(1)))
        .reduce(0, (earlier, later) -> later);
  }
}
