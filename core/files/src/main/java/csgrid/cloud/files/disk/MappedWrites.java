package csgrid.cloud.files.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import csgrid.cloud.files.FileNames;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Decides whether a file's status will show a write through a shared memory map.
 *
 * <p>Linux sets a file's times when a mapped page becomes writable. The page then stays writable,
 * and later writes leave no trace, until it has been saved. So a status vouches only for what was
 * read after a sync, and only on a file system that is known to work this way. One instance serves
 * one look at a folder.
 */
public final class MappedWrites {
  private static final List<String> STAMPING =
      Arrays.asList("ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs");

  /** Reading this little once more is quicker than a wait for the disk. */
  private static final int FEW_FILES = 64;

  private static final long FEW_BYTES = 1 << 20;

  /** From here on, one sync of the whole file system is quicker than one for each file. */
  private static final int MANY_FILES = 2000;

  private final Map<Long, Boolean> stampsByDevice = new HashMap<>();

  /** Whether a map that is made from now on changes the file's status with its first write. */
  public boolean areStamped(Path file, FileStatus status) {
    return stampsByDevice.computeIfAbsent(
        status.device(), device -> STAMPING.contains(typeOf(file, device)));
  }

  /**
   * Makes every later write to some files change their status, where that is possible and worth its
   * time. Call it before they are read.
   *
   * @return those for which it did
   */
  public Set<RealPath> expose(Map<RealPath, FileStatus> files) throws IOException {
    if (files.size() <= FEW_FILES
        && files.values().stream().mapToLong(FileStatus::size).sum() <= FEW_BYTES) {
      return Collections.emptySet();
    }
    Map<Long, List<RealPath>> byDevice = new HashMap<>();
    try (OpenFolders folders = new OpenFolders()) {
      files.forEach(
          (file, status) -> {
            if (areStamped(file.path(), status)
                && (!status.isRecent() || awaitWrites(file, folders))) {
              byDevice.computeIfAbsent(status.device(), device -> new ArrayList<>()).add(file);
            }
          });
    }
    Set<RealPath> exposed = ConcurrentHashMap.newKeySet();
    for (List<RealPath> neighbours : byDevice.values()) {
      if (neighbours.size() >= MANY_FILES && syncFileSystem(neighbours)) {
        exposed.addAll(neighbours);
      } else {
        syncEach(neighbours, exposed);
      }
    }
    return exposed;
  }

  /**
   * Waits for a write that has set the file's times and not yet its bytes, and tells whether it
   * could. Removing an attribute takes the lock that the write holds, even if there is none to
   * remove.
   */
  static boolean awaitWrites(RealPath file, OpenFolders folders) {
    try {
      return folders
          .get(file.parent())
          .on(
              file.name(),
              here -> {
                try {
                  Files.getFileAttributeView(here, UserDefinedFileAttributeView.class)
                      .delete("sga.none");
                } catch (FileSystemException asExpected) {
                  // It has no such attribute, or we may not write to it. Linux takes the lock
                  // first.
                }
                return true;
              });
    } catch (IOException unreadable) {
      return false;
    }
  }

  private static void syncEach(List<RealPath> files, Set<RealPath> synced) throws IOException {
    List<DiskWaits.Wait> syncs = new ArrayList<>();
    for (RealPath file : files) {
      syncs.add(
          () -> {
            try (Handle open = file.open()) {
              open.sync();
              synced.add(file);
            } catch (IOException e) {
              // It is not trusted, and reading it will tell what is wrong.
            }
          });
    }
    DiskWaits.together(syncs);
  }

  /** Java lacks this call. It waits for others' writes too, and so gets a millisecond a file. */
  private static boolean syncFileSystem(List<RealPath> files) throws InterruptedIOException {
    try {
      Process sync =
          new ProcessBuilder("sync", "-f", files.get(0).toString())
              .redirectErrorStream(true)
              .redirectOutput(new File("/dev/null"))
              .start();
      sync.getOutputStream().close();
      return sync.waitFor(files.size(), TimeUnit.MILLISECONDS) && sync.exitValue() == 0;
    } catch (IOException noSuchProgram) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The wait for the disk was interrupted");
    }
  }

  /** Empty if it cannot be told. */
  private static String typeOf(Path file, long device) {
    long major = (device >>> 8 & 0xfff) | (device >>> 32 & 0xfffff000L);
    long minor = (device & 0xff) | (device >>> 12 & 0xffffff00L);
    String name = new String(FileNames.toBytes(FileNames.textOf(file) + "/"), ISO_8859_1);
    String nearest = "";
    int longest = -1;
    try {
      for (String line : Files.readAllLines(Paths.get("/proc/self/mountinfo"), ISO_8859_1)) {
        List<String> fields = Arrays.asList(line.split(" ", -1));
        String type = fields.get(fields.indexOf("-") + 1);
        String point = fields.get(4).replace("\\040", " ").replaceAll("/?$", "") + "/";
        if (fields.get(2).equals(major + ":" + minor)) {
          return type;
        } else if (name.startsWith(point) && point.length() >= longest) {
          nearest = type;
          longest = point.length();
        }
      }
    } catch (IOException unknown) {
      return "";
    }
    // Each of its subvolumes has a device number that no mount lists.
    return nearest.equals("btrfs") ? nearest : "";
  }
}
