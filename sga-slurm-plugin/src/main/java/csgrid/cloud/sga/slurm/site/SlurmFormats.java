package csgrid.cloud.sga.slurm.site;

import csgrid.cloud.protocol.supervisor.ExitRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the way in which Slurm writes times and lists of nodes. */
public final class SlurmFormats {
  private static final Pattern TIME = Pattern.compile("(?:(?:(\\d+)-)?(\\d+):)?(\\d+):(\\d+)");
  private static final Pattern HOST = Pattern.compile("(?:[^,\\[]|\\[[^\\]]*\\])+");
  private static final Pattern RANGES = Pattern.compile("\\[(\\d+(?:[-,]\\d+)*)\\]");

  private SlurmFormats() {}

  /** Of {@code [[days-]hours:]minutes:seconds}. A word such as {@code infinite} gives -1. */
  public static long millis(String time) {
    Matcher parts = TIME.matcher(time);
    if (!parts.matches()) {
      return -1;
    }
    long hours = 24 * number(parts.group(1)) + number(parts.group(2));
    return 1000 * (60 * (60 * hours + number(parts.group(3))) + number(parts.group(4)));
  }

  /**
   * Milliseconds since the epoch, from {@code date +%s.%N}. Jobs that the first release submitted
   * write milliseconds, or nanoseconds where date ignores a field's width.
   */
  public static OptionalLong instant(String text) {
    long millis =
        text.matches("\\d+")
            ? Long.parseLong(text.substring(0, Math.min(13, text.length())))
            : ExitRecord.epochMillis(text);
    return millis < 0 ? OptionalLong.empty() : OptionalLong.of(millis);
  }

  /** The names in a list such as {@code a[08-10,12],b}. */
  public static List<String> hosts(String list) {
    List<String> names = new ArrayList<>();
    for (Matcher host = HOST.matcher(list); host.find(); ) {
      expand(host.group(), names);
    }
    return names;
  }

  private static void expand(String host, List<String> names) {
    Matcher ranges = RANGES.matcher(host);
    if (!ranges.find()) {
      names.add(host);
      return;
    }
    for (String range : ranges.group(1).split(",", -1)) {
      String[] ends = range.split("-", -1);
      for (long i = number(ends[0]); i <= number(ends[ends.length - 1]); i++) {
        String padded = String.format(Locale.ROOT, "%0" + ends[0].length() + "d", i);
        expand(host.substring(0, ranges.start()) + padded + host.substring(ranges.end()), names);
      }
    }
  }

  private static long number(@Nullable String digits) {
    return digits == null ? 0 : Long.parseLong(digits);
  }
}
