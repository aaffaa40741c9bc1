package csgrid.cloud.simulator;

import static csgrid.cloud.simulator.Reports.format;

import java.util.Arrays;
import java.util.List;

/** An SVG chart of the queue, the running commands and the machines, with a panel a policy. */
final class Chart {
  private static final int WIDTH = 800;
  private static final int HEIGHT = 130;
  private static final int LEFT = 70;
  private static final int TOP = 90;
  private static final int PANEL = HEIGHT + 65;

  private enum Series {
    MACHINES("billed machines", "fill=\"#d5dbe3\" stroke=\"#7b8794\""),
    RUNNING("running commands", "fill=\"none\" stroke=\"#0072b2\" stroke-width=\"1.5\""),
    WAITING("waiting commands", "fill=\"none\" stroke=\"#d55e00\" stroke-width=\"1.5\"");

    final String title;
    final String style;

    Series(String title, String style) {
      this.title = title;
      this.style = style;
    }

    int change(Event.Kind kind) {
      return switch (kind) {
        case BILL -> this == MACHINES ? 1 : 0;
        case DELETE -> this == MACHINES ? -1 : 0;
        case SUBMIT -> this == WAITING ? 1 : 0;
        case START -> placing();
        case INTERRUPT -> -placing();
        case FINISH -> this == RUNNING ? -1 : 0;
        case ABANDON -> this == WAITING ? -1 : 0;
        default -> 0;
      };
    }

    private int placing() {
      return switch (this) {
        case RUNNING -> 1;
        case WAITING -> -1;
        case MACHINES -> 0;
      };
    }
  }

  private final StringBuilder svg = new StringBuilder();
  private final long end;

  private Chart(List<PolicyResult> trials) {
    end =
        Math.max(
            1000,
            trials.stream()
                .flatMap(trial -> trial.result().events().stream())
                .mapToLong(Event::atMillis)
                .max()
                .orElse(0));
  }

  static String of(String title, List<PolicyResult> trials) {
    return new Chart(trials).draw(title, trials);
  }

  private String draw(String title, List<PolicyResult> trials) {
    int height = TOP + PANEL * trials.size() - 25;
    add(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %1$d %2$d\" width=\"%1$d\""
            + " height=\"%2$d\" font-family=\"sans-serif\" font-size=\"12\">",
        LEFT + WIDTH + 40, height);
    add("<title>%s</title><rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>", escape(title));
    add("<text x=\"%d\" y=\"24\" font-size=\"16\">%s</text>", LEFT, escape(title));
    int x = LEFT;
    for (Series series : Series.values()) {
      add("<rect x=\"%d\" y=\"40\" width=\"18\" height=\"10\" %s/>", x, series.style);
      add("<text x=\"%d\" y=\"49\">%s</text>", x + 25, series.title);
      x += 170;
    }
    for (int i = 0; i < trials.size(); i++) {
      add("<g transform=\"translate(%d %d)\">", LEFT, TOP + PANEL * i);
      panel(trials.get(i));
      add("</g>");
    }
    return svg.append("</svg>\n").toString();
  }

  private void panel(PolicyResult trial) {
    Result result = trial.result();
    int most =
        Arrays.stream(Series.values())
            .flatMapToInt(series -> Arrays.stream(peaks(series, result.events())))
            .reduce(1, Math::max);
    long step = roundStep(most / 4.0);
    long top = (most + step - 1) / step * step;
    add(
        "<text y=\"-10\"><tspan font-weight=\"bold\">%s</tspan>: mean wait %,.1f s, %,.0f"
            + " VM-seconds</text>",
        escape(trial.label()), result.waits().mean(), result.vmSeconds());
    for (long level = 0; level <= top; level += step) {
      long y = HEIGHT - HEIGHT * level / top;
      add("<path d=\"M0 %dH%d\" stroke=\"#e5e5e5\"/>", y, WIDTH);
      add("<text x=\"-6\" y=\"%d\" text-anchor=\"end\">%,d</text>", y + 4, level);
    }
    timeAxis();
    for (Series series : Series.values()) {
      StringBuilder path = new StringBuilder("M0 " + HEIGHT);
      int[] peaks = peaks(series, result.events());
      for (int x = 0; x <= WIDTH; x++) {
        if (x == 0 || peaks[x] != peaks[x - 1]) {
          path.append(format("H%dV%.1f", x, HEIGHT - (double) HEIGHT * peaks[x] / top));
        }
      }
      add("<path d=\"%sH%dV%d\" %s/>", path, WIDTH, HEIGHT, series.style);
    }
  }

  private void timeAxis() {
    boolean hours = end > 8 * 3_600_000;
    long unit = hours ? 3_600_000 : 1000;
    long step = roundStep(end / 8.0 / unit);
    for (long time = 0; time * unit <= end; time += step) {
      add(
          "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%,d %s</text>",
          time * unit * WIDTH / end, HEIGHT + 17, time, hours ? "h" : "s");
    }
  }

  /** The highest level that lasts for any time in each column, so that no spike is lost. */
  private int[] peaks(Series series, List<Event> events) {
    int[] peaks = new int[WIDTH + 1];
    int level = 0;
    long since = 0;
    for (Event event : events) {
      for (long x = since * WIDTH / end;
          event.atMillis() > since && x <= (event.atMillis() - 1) * WIDTH / end;
          x++) {
        peaks[(int) x] = Math.max(peaks[(int) x], level);
      }
      since = event.atMillis();
      level += series.change(event.kind());
    }
    return peaks;
  }

  /** The least of 1, 2, 5, 10, 20 and so on that reaches this. */
  private static long roundStep(double least) {
    long power = 1;
    while (5 * power < least) {
      power *= 10;
    }
    return power >= least ? power : 2 * power >= least ? 2 * power : 5 * power;
  }

  private void add(String pattern, Object... values) {
    svg.append(format(pattern, values)).append('\n');
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("\\p{Cntrl}", " ");
  }
}
