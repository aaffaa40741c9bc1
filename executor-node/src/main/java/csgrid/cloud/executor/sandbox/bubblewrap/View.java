package csgrid.cloud.executor.sandbox.bubblewrap;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is put on top of one step's root, as bubblewrap's arguments. Bubblewrap follows links while
 * the machine's own files are still in reach, so it is given only paths that have none.
 */
final class View {
  /** Bubblewrap takes at most 9,000 arguments. */
  private static final int MOST_ITEMS = 2000;

  /** {@code source} is what it shows, if a user has had a hand in that. */
  private record Item(String target, List<String> option, @Nullable Path source) {}

  private final @Nullable FolderFiles image;
  private final List<Item> items = new ArrayList<>();
  private final Set<String> targets = new HashSet<>();

  /** With no image the root is the machine's system. */
  View(@Nullable FolderFiles image) {
    this.image = image;
  }

  /** {@code reached} is the path by which bubblewrap finds {@code source}. */
  void mount(String option, Path source, Path reached, String target) throws IOException {
    add(target, source, option, FileNames.textOf(reached));
  }

  void folder(String target) throws IOException {
    if (image == null || !Files.isDirectory(image.at(image.resolve(target)), NOFOLLOW_LINKS)) {
      add(target, null, "--dir");
    }
  }

  void link(Path source, String target) throws IOException {
    add(target, source, "--symlink", FileNames.textOf(Files.readSymbolicLink(source)));
  }

  void file(String descriptor, String target) throws IOException {
    add(target, null, "--file", descriptor);
  }

  /** Whether the path, which has no links, is one of ours and not the command's own work. */
  boolean covers(String real) {
    return items.stream()
        .anyMatch(item -> item.target().equals(real) && !item.option().contains("--dir"));
  }

  Set<String> targets() {
    return targets;
  }

  List<String> arguments() throws IOException {
    if (items.size() > MOST_ITEMS) {
      throw new IllegalArgumentException(
          "it has over " + MOST_ITEMS + " separate paths to be shown. Put them in fewer folders");
    }
    items.sort(
        Comparator.comparingLong(item -> item.target().chars().filter(c -> c == '/').count()));
    Map<String, Path> mounted = new HashMap<>();
    List<String> words = new ArrayList<>();
    for (Item item : items) {
      checkWay(item.target(), mounted);
      words.addAll(item.option());
      words.add(item.target());
      if (item.source() != null) {
        mounted.put(item.target(), item.source());
      }
    }
    return words;
  }

  private void add(String target, @Nullable Path source, String... option) throws IOException {
    String real = image == null ? Path.of(target).normalize().toString() : image.mountPoint(target);
    if (real.equals("/") && source != null) {
      throw new IllegalArgumentException(target + " is a link to / in the image");
    }
    if (!real.equals("/")) {
      items.add(new Item(real, List.of(option), source));
      targets.add(real);
    }
  }

  /** Below an earlier mount, that one's files decide where a path leads. */
  private static void checkWay(String target, Map<String, Path> mounted) throws IOException {
    for (int end = target.length(); end > 0; end = target.lastIndexOf('/', end - 1)) {
      Path source = mounted.get(target.substring(0, end));
      if (source != null) {
        String rest = target.substring(end);
        if (Files.isSymbolicLink(source)
            || !(rest.isEmpty() || new FolderFiles(source).isDirect(rest))) {
          throw new IllegalArgumentException(
              "nothing can be put at " + target + ", because a link lies on the way there");
        }
        return;
      }
    }
  }
}
