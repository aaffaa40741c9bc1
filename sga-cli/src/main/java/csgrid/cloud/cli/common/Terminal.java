package csgrid.cloud.cli.common;

import java.io.PrintStream;
import java.util.function.Consumer;

/**
 * Where a client prints.
 *
 * @param live whether {@code err} is a screen, on which progress can be drawn in place
 * @param lastLine takes the line to print if a signal ends the client, or an empty one for none
 */
public record Terminal(PrintStream out, PrintStream err, boolean live, Consumer<String> lastLine) {
  /** That of this process. */
  public static Terminal own() {
    ExitHook hook = new ExitHook();
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
    return new Terminal(System.out, System.err, isScreen("stderr"), hook);
  }

  /** Throws if the client has gone, as one can that a server runs this code for. */
  public void requireClient() {
    out.flush();
  }

  public Display progress() {
    return new Display(err, live, System::nanoTime);
  }

  /** Java cannot tell this of one stream alone, so bin/sga says it. */
  static boolean isScreen(String stream) {
    return Boolean.getBoolean("sga.terminal." + stream) && !"dumb".equals(System.getenv("TERM"));
  }

  private static final class ExitHook implements Runnable, Consumer<String> {
    private volatile String line = "";

    @Override
    public void accept(String latest) {
      line = latest;
    }

    @Override
    public void run() {
      String last = line;
      if (!last.isEmpty()) {
        System.err.println(last);
      }
    }
  }
}
