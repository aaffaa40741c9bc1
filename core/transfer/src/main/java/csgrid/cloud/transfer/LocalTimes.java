package csgrid.cloud.transfer;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.apply.Staging;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.OpenFolders;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.content.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Lists local files' times. Special files are listed too, so that copying one refuses it by name.
 */
final class LocalTimes {
  private LocalTimes() {}

  @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The contract's type.
  static Map<String[], Long> of(String[] local) throws IOException {
    Map<String[], Long> times = new LinkedHashMap<>();
    try (OpenFolders folders = new OpenFolders()) {
      collect(RealPath.ofName(HostPaths.local(local)), HostPaths.localKey(local), folders, times);
    } catch (NoSuchFileException absent) {
      // The host asks before it makes the path.
    }
    return times;
  }

  private static void collect(
      RealPath file, List<String> key, OpenFolders folders, Map<String[], Long> times)
      throws IOException {
    List<RealPath> children;
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(folders.reach(file), BasicFileAttributes.class, NOFOLLOW_LINKS);
      if (!attributes.isDirectory()) {
        times.put(key.toArray(new String[0]), attributes.lastModifiedTime().toMillis());
        return;
      }
      children = file.list();
    } catch (NoSuchFileException absent) {
      return;
    } catch (IOException e) {
      throw FileFaults.named(e);
    }
    children.removeIf(child -> Staging.isStaged(child.path()));
    for (RealPath child : children) {
      List<String> childKey = new ArrayList<>(key);
      childKey.add(LocalFiles.nameOf(child.path()));
      collect(child, childKey, folders, times);
    }
  }
}
