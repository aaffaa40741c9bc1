package csgrid.cloud.cli.common;

import csgrid.cloud.text.Printable;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;

/** Shows progress: in place on a terminal, and as plain lines anywhere else. */
public final class Display {
  private static final String LINE_UP_AND_ERASE = "\033[A\033[2K";
  private static final String WRAP_OFF = "\033[?7l";
  private static final String WRAP_ON = "\033[?7h";

  private static final int BAR_WIDTH = 20;

  private final PrintStream out;
  private final boolean live;
  private final LongSupplier ticker;
  private final long started;
  private boolean wallClock;
  private List<String> status = List.of();

  Display(PrintStream out, boolean live, LongSupplier ticker) {
    this.out = out;
    this.live = live;
    this.ticker = ticker;
    this.started = ticker.getAsLong();
  }

  public static Display onStandardOutput() {
    return new Display(System.out, Terminal.isScreen("stdout"), System::nanoTime);
  }

  public static Display onStandardError() {
    return new Display(System.err, Terminal.isScreen("stderr"), System::nanoTime);
  }

  /** Prints lines that may hold a user's text, with one write. */
  public static void print(List<String> lines, PrintStream out) {
    StringBuilder text = new StringBuilder();
    lines.forEach(line -> text.append(Printable.line(line)).append('\n'));
    out.print(text);
    out.flush();
  }

  /** Tells on standard error of something that does not stop the command. */
  public static void warn(String text) {
    warn(text, System.err);
  }

  public static void warn(String text, PrintStream err) {
    err.println("sga: Warning: " + Printable.line(text));
  }

  /** A bar of fixed width. */
  public static String bar(long done, long total) {
    int filled = (int) (BAR_WIDTH * done / Math.max(1, total));
    return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "]";
  }

  /** For a server's log, where the time of day says more than the seconds since its start. */
  public static Display withClock(PrintStream out) {
    Display display = new Display(out, false, System::nanoTime);
    display.wallClock = true;
    return display;
  }

  /** A line that stays. */
  public synchronized void event(String text) {
    String time =
        wallClock
            ? Instant.now().truncatedTo(ChronoUnit.SECONDS).toString()
            : String.format(Locale.ROOT, "%5.1fs", seconds());
    draw(time + "  " + Printable.lines(text) + "\n", status);
  }

  /** A line that stays, with no time before it. */
  public synchronized void line(String text) {
    draw(Printable.line(text) + "\n", status);
  }

  /** Whether the status is drawn in place. */
  public boolean isLive() {
    return live;
  }

  /** A line that only a pipe needs, because a terminal has the status instead. */
  public synchronized void detail(String text) {
    if (!live) {
      event(text);
    }
  }

  /** Replaces the lines at the foot of a terminal. */
  public synchronized void status(List<String> lines) {
    if (live && !lines.equals(status)) {
      draw("", lines);
    }
  }

  public double seconds() {
    return (ticker.getAsLong() - started) / 1e9;
  }

  private void draw(String permanent, List<String> newStatus) {
    StringBuilder frame = new StringBuilder(status.isEmpty() ? "" : "\r\033[2K");
    frame.append(LINE_UP_AND_ERASE.repeat(status.size())).append(permanent);
    // A wrapped line would take two rows and spoil the count of rows to erase.
    newStatus.forEach(
        line -> frame.append(WRAP_OFF).append(Printable.line(line)).append(WRAP_ON).append('\n'));
    status = List.copyOf(newStatus);
    out.print(frame);
    out.flush();
  }
}
