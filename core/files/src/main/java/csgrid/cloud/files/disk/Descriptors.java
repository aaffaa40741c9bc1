package csgrid.cloud.files.disk;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the path below {@code /proc} that leads to an open file, whatever becomes of its name. Java
 * hides a descriptor's number, so the file is given a random position, which Linux shows.
 */
final class Descriptors {
  private static final String FOLDER = "/proc/self/fd/";
  private static final Pattern PATH = Pattern.compile(FOLDER + "\\d+");
  private static final int LEAST_MARK = 1 << 30;
  private static final int REMEMBERED = 16;

  /** Linux gives out the lowest free number, so it is mostly a recent one, or the next. */
  private static final AtomicIntegerArray RECENT = new AtomicIntegerArray(REMEMBERED);

  private static final AtomicInteger NEWEST = new AtomicInteger();

  static final boolean ARE_SHOWN = head(0) != null || head(1) != null || head(2) != null;

  private Descriptors() {}

  /** Null if the file has no position. */
  static @Nullable Path pathOf(FileChannel channel) throws IOException {
    int mark = LEAST_MARK + ThreadLocalRandom.current().nextInt(LEAST_MARK);
    // An interrupt would close the channel, and an interrupted thread must still clean up.
    boolean interrupted = Thread.interrupted();
    try {
      channel.position(mark);
    } catch (IOException e) {
      if (channel.isOpen()) {
        return null;
      }
      throw e;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    int number = find("pos:\t" + mark + "\n");
    return number < 0 ? null : Paths.get(FOLDER + number);
  }

  /** Puts the names of files that are still open in the place of their paths from here. */
  static String named(String text) {
    StringBuffer named = new StringBuffer();
    Matcher paths = PATH.matcher(text);
    while (paths.find()) {
      try {
        String name = Files.readSymbolicLink(Paths.get(paths.group())).toString();
        paths.appendReplacement(named, Matcher.quoteReplacement(name));
      } catch (IOException closed) {
        // The next append copies it as it is.
      }
    }
    return paths.appendTail(named).toString();
  }

  private static int find(String line) {
    int newest = NEWEST.get();
    for (int age = 0; age < REMEMBERED; age++) {
      int place = Math.floorMod(newest - age, REMEMBERED);
      int number = RECENT.get(place);
      if (number > 0 && shows(number, line)) {
        // It will be tried first next time. A race here loses only a hint.
        RECENT.set(place, RECENT.getAndSet(Math.floorMod(newest, REMEMBERED), number));
        return number;
      }
    }
    int last = RECENT.get(Math.floorMod(newest, REMEMBERED));
    String[] open = new File(FOLDER).list();
    int[] numbers = new int[open == null ? 0 : open.length];
    for (int i = 0; open != null && i < open.length; i++) {
      numbers[i] = Integer.parseInt(open[i]);
    }
    Arrays.sort(numbers);
    int start = Math.abs(Arrays.binarySearch(numbers, last) + 1);
    for (int i = 0; i < numbers.length; i++) {
      int number = numbers[(start + i) % numbers.length];
      if (shows(number, line)) {
        RECENT.set(Math.floorMod(NEWEST.incrementAndGet(), REMEMBERED), number);
        return number;
      }
    }
    return -1;
  }

  private static boolean shows(int number, String line) {
    String head = head(number);
    return head != null && head.startsWith(line);
  }

  /** The start of what Linux says of a descriptor, if that gives its position. */
  private static @Nullable String head(int number) {
    byte[] bytes = new byte[32];
    try (InputStream in = new FileInputStream("/proc/self/fdinfo/" + number)) {
      String head = new String(bytes, 0, Math.max(0, in.read(bytes)), US_ASCII);
      return head.startsWith("pos:") ? head : null;
    } catch (IOException closed) {
      return null;
    }
  }
}
