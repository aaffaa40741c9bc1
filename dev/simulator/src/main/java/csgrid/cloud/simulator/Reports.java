package csgrid.cloud.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.text.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Results as a table, as JSON and as CSV. */
final class Reports {
  private Reports() {}

  static String table(List<PolicyResult> trials) {
    boolean priced = trials.stream().anyMatch(trial -> trial.result().cost() > 0);
    boolean incomplete = trials.stream().anyMatch(trial -> trial.result().unfinished() > 0);
    Table table = new Table(1);
    table.add(
        "policy",
        "makespan s",
        "mean wait s",
        "95% wait s",
        "max wait s",
        "VM-seconds",
        "VMs",
        priced ? "cost" : "",
        incomplete ? "unfinished" : "");
    for (PolicyResult trial : trials) {
      Result result = trial.result();
      table.add(
          trial.label(),
          format("%,.0f", result.makespanSeconds()),
          format("%,.1f", result.waits().mean()),
          format("%,.0f", result.waits().percentile95()),
          format("%,.0f", result.waits().longest()),
          format("%,.0f", result.vmSeconds()),
          format("%,d", result.count(Event.Kind.REQUEST)),
          priced ? format("%,.2f", result.cost()) : "",
          incomplete ? format("%,d", result.unfinished()) : "");
    }
    return table.text();
  }

  static String json(PolicyResult trial, Workload work) {
    Result result = trial.result();
    ObjectNode json = new JsonMapper().createObjectNode();
    json.put("version", 1).put("policy", trial.policy());
    if (trial.dial() != null) {
      json.put("dial", trial.dial());
    }
    return json.put("commands", work.commands().size())
        .put("unfinished", result.unfinished())
        .put("work_s", plain(work.workSeconds()))
        .put("makespan_s", plain(result.makespanSeconds()))
        .put("vm_seconds", plain(result.vmSeconds()))
        .put("mean_wait_s", plain(result.waits().mean()))
        .put("p95_wait_s", plain(result.waits().percentile95()))
        .put("max_wait_s", plain(result.waits().longest()))
        .put("vms_requested", result.count(Event.Kind.REQUEST))
        .put("cost", plain(result.cost()))
        .toString();
  }

  static void writeEvents(Result result, Path file) throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();
    try (CSVPrinter out = format.print(file, UTF_8)) {
      out.printRecord("time_s", "event", "command", "node");
      for (Event event : result.events()) {
        out.printRecord(
            seconds(event.atMillis()),
            event.kind().name().toLowerCase(Locale.ROOT),
            inert(event.command()),
            event.node());
      }
    }
  }

  static String seconds(long millis) {
    return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
  }

  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  private static BigDecimal plain(double value) {
    return new BigDecimal(format("%.4f", value).replaceFirst("\\.?0+$", ""));
  }

  /** A spreadsheet would run text that begins like a formula. */
  private static String inert(String text) {
    return !text.isEmpty() && "=+-@\t\r".indexOf(text.charAt(0)) >= 0 ? "'" + text : text;
  }
}
