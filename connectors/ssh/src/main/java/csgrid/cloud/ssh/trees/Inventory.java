package csgrid.cloud.ssh.trees;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.ssh.script.RunningScript;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.ImmutableRefusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command's output trees as they were on its machine at one moment. */
public final class Inventory {
  /** The store's limit on a folder's depth. */
  private static final int DEEPEST = 256;

  static final String NOT_A_FILE = "it is not a file, a folder or a link";

  private static final ShellScript SCRIPT = new ShellScript(Inventory.class, "inventory.sh");
  private static final Pattern TIME = Pattern.compile("f \\d+ \\d+ (\\d{1,12})\\.(\\d{3})");
  private static final int MOST_BYTES = 64 << 20;

  /** It leaves room, in a path's 4,096 bytes, for the folder that the server unpacks into. */
  private static final int LONGEST_PATH_BYTES = 3500;

  /** The kind's letter and what changes with the entry, a NUL, and the target or the mode. */
  private final Map<TreePath, String> marks = new TreeMap<>();

  /** Reads what inventory.sh printed. A command can tamper with that, so nothing is assumed. */
  Inventory(byte[] listing) throws StoreException {
    String[] fields = FileNames.fromBytes(listing).split("\0", -1);
    for (int i = 0; i + 3 < fields.length; i += 3) {
      // The folder at which a path becomes too long is listed, and stands for what it holds.
      if (fields[i + 2].length() <= TreePath.MAX_LENGTH) {
        try {
          marks.put(TreePath.parse(fields[i + 2]), fields[i] + "\0" + fields[i + 1]);
        } catch (IllegalArgumentException e) {
          throw new StoreException("The machine listed an impossible path: " + e.getMessage(), e);
        }
      }
    }
  }

  static byte[] take(ScriptHost host, String root, List<TreePath> trees) throws IOException {
    List<Object> arguments = new ArrayList<>(Arrays.asList(root, DEEPEST));
    trees.forEach(tree -> arguments.add("./" + tree));
    ByteArrayOutputStream listing = new ByteArrayOutputStream();
    try (RunningScript command = host.open(SCRIPT.withAll(arguments))) {
      command.stdin().close();
      byte[] buffer = new byte[64 << 10];
      for (int count; (count = command.stdout().read(buffer)) >= 0; ) {
        listing.write(buffer, 0, count);
        if (listing.size() > MOST_BYTES) {
          throw new StoreException(
              "The command's folder has too many files: their list is over 64 MB, which is about"
                  + " half a million. Pack them into an archive");
        }
      }
      command.awaitSuccess("list the command's files");
    }
    return listing.toByteArray();
  }

  /** A script that prints the same for the project in a folder. */
  public static String scriptForProject(String folder) {
    return SCRIPT.with(folder, DEEPEST, "./" + TreeStore.PROJECT);
  }

  Set<TreePath> paths() {
    return marks.keySet();
  }

  /** Notes what has changed since {@code before}, and what of that cannot return. */
  void compare(Inventory before, List<TreePath> trees, ImmutableReturned.Builder changes) {
    // The folders whose content is listed in full.
    Set<TreePath> open = new HashSet<>();
    marks.forEach(
        (path, mark) -> {
          TreePath tree = trees.stream().filter(path::startsWith).findFirst().orElse(null);
          if (tree == null || !(path.equals(tree) || open.contains(path.parent()))) {
            return;
          }
          Optional<String> obstacle = obstacle(path, path.depth() - tree.depth(), mark.charAt(0));
          if (!obstacle.isPresent() && mark.charAt(0) == 'd') {
            open.add(path);
          }
          if (mark.equals(before.marks.get(path))) {
            return;
          }
          if (obstacle.isPresent()) {
            changes.addRefused(ImmutableRefusal.of(path.toString(), obstacle.get()));
          } else {
            note(path, mark, changes);
          }
        });
    for (TreePath path : before.marks.keySet()) {
      if (!marks.containsKey(path) && open.contains(path.parent())) {
        changes.addRemoved(path);
      }
    }
  }

  private static Optional<String> obstacle(TreePath path, int depth, char kind) {
    if (depth >= DEEPEST) {
      return Optional.of("it lies " + DEEPEST + " levels deep. Put it in an archive");
    } else if (FileNames.toBytes(path.toString()).length > LONGEST_PATH_BYTES) {
      return Optional.of("its path is longer than " + LONGEST_PATH_BYTES + " bytes");
    } else if (kind == 'x') {
      return Optional.of("its owner may not read it");
    }
    return "fdl".indexOf(kind) < 0 ? Optional.of(NOT_A_FILE) : Optional.empty();
  }

  private static void note(TreePath path, String mark, ImmutableReturned.Builder changes) {
    String detail = mark.substring(mark.indexOf('\0') + 1);
    if (mark.charAt(0) == 'f') {
      changes.addFiles(path);
      Matcher time = TIME.matcher(mark);
      if (time.lookingAt()) {
        changes.putModifiedMillis(path.toString(), Long.parseLong(time.group(1) + time.group(2)));
      }
    } else if (mark.charAt(0) == 'l') {
      changes.putLinks(path.toString(), detail);
    } else {
      changes.addFolders(path);
      if (detail.matches("[0-7]{1,4}")) {
        changes.putFolderModes(path.toString(), Integer.parseInt(detail, 8) & 0777);
      }
    }
  }
}
