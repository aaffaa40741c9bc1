package csgrid.cloud.mock;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a local and a remote folder alike the way CSGrid does: it compares timestamps, then moves
 * one file per call of the transfer plugin.
 */
final class Mirror {
  private final ISGADataTransfer transfer;
  private final Violations violations;
  private final boolean copiesLinks;
  private final Path local;
  private final String remote;
  private boolean folderExists;

  Mirror(Host host, ISGADataTransfer transfer, Path local, String remote) {
    this.transfer = transfer;
    this.violations = host.violations;
    this.copiesLinks = host.copiesLinks;
    this.local = local;
    this.remote = remote;
  }

  void createRemoteFolder() throws SGADataTransferException {
    if (!folderExists && !transfer.checkExistence(remotePath(""))) {
      transfer.createDirectory(remotePath(""));
    }
    folderExists = true;
  }

  /** Copies up the files below {@code inputs} whose times differ. Gives the remote times after. */
  Map<String, Long> send(List<String> inputs, FileRecord record)
      throws IOException, SGADataTransferException {
    createRemoteFolder();
    Map<String, Long> before = remoteTimes();
    Map<String, Long> sent = new HashMap<>();
    for (String input : inputs) {
      Path start = LocalTree.inside(local, input);
      LocalTree tree = LocalTree.scan(local, start);
      tree.others.forEach(name -> record.skipped(name, "not sent: it is a special file"));
      if (copiesLinks) {
        tree.files.putAll(tree.links);
      } else {
        tree.links.keySet().forEach(name -> record.skipped(name, "not sent: it is a link"));
      }
      if (!tree.files.isEmpty()) {
        checkTimes("getLocalTimestamps", tree.files, localTimes(start));
      }
      for (String folder : tree.emptyFolders) {
        transfer.createDirectory(remotePath(folder));
      }
      for (Map.Entry<String, Long> file : tree.files.entrySet()) {
        String name = file.getKey();
        if (!file.getValue().equals(before.get(name)) && sent.put(name, file.getValue()) == null) {
          transfer.copyTo(localPath(local.resolve(name)), remotePath(name));
          record.sent(remote + "/" + name);
        }
      }
    }
    if (sent.isEmpty()) {
      return before;
    }
    Map<String, Long> after = remoteTimes();
    checkTimes("After copyTo, getRemoteTimestamps", sent, after);
    return after;
  }

  /** Copies one file back. False if its place is taken by a link or a folder. */
  boolean fetch(String name, FileRecord record) throws IOException, SGADataTransferException {
    Path target;
    try {
      target = LocalTree.inside(local, name);
    } catch (IllegalArgumentException e) {
      record.skipped(name, "not fetched: " + e.getMessage());
      return false;
    }
    boolean replaceable = Files.isSymbolicLink(target) ? copiesLinks : Files.isRegularFile(target);
    if (Files.exists(target, NOFOLLOW_LINKS) && !replaceable) {
      record.skipped(name, "not fetched: a link or folder has its place");
      return false;
    }
    try {
      Files.createDirectories(target.getParent());
    } catch (FileAlreadyExistsException e) {
      record.skipped(name, "not fetched: " + e.getFile() + " is not a folder");
      return false;
    }
    transfer.copyFrom(remotePath(name), localPath(target));
    return true;
  }

  Map<String, Long> remoteTimes() throws SGADataTransferException {
    return relative("getRemoteTimestamps", transfer.getRemoteTimestamps(remotePath("")), remote);
  }

  private Map<String, Long> localTimes(Path start) throws SGADataTransferException {
    String prefix = local.toString().substring(1);
    return relative("getLocalTimestamps", transfer.getLocalTimestamps(localPath(start)), prefix);
  }

  private Map<String, Long> relative(
      String call, @Nullable Map<String[], Long> times, String folder) {
    Map<String, Long> byName = new TreeMap<>();
    if (times == null) {
      violations.add(Rule.NO_NULLS, call + " returned null for " + folder);
      return byName;
    }
    String prefix = folder.isEmpty() ? "" : folder + "/";
    times.forEach(
        (segments, time) -> {
          String path = String.join("/", segments);
          if (path.startsWith(prefix) && !(path + "/").contains("/../")) {
            byName.put(path.substring(prefix.length()), time);
          } else {
            violations.add(Rule.TIMESTAMPS, call + " gave " + path + ", not a path in " + folder);
          }
        });
    return byName;
  }

  private void checkTimes(String call, Map<String, Long> expected, Map<String, Long> reported) {
    expected.forEach(
        (name, time) -> {
          // A file that the user has changed meanwhile proves nothing about the plugin.
          if (!time.equals(reported.get(name)) && hasTime(local.resolve(name), time)) {
            violations.add(
                Rule.TIMESTAMPS,
                call + " gave " + reported.get(name) + " for " + name + ", whose time is " + time);
          }
        });
  }

  private static boolean hasTime(Path file, long millis) {
    try {
      return Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toMillis() == millis;
    } catch (IOException gone) {
      return false;
    }
  }

  private String[] remotePath(String name) {
    return (name.isEmpty() ? remote : remote + "/" + name).split("/", -1);
  }

  private static String[] localPath(Path absolute) {
    return absolute.toString().split("/", -1);
  }
}
