package csgrid.cloud.core.cloud.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.files.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** A cloud-config that makes a stock image a node. It is written as JSON, which is also YAML. */
public final class CloudInit implements CustomData {
  private static final String UNIT = "sga-executor.service";
  private static final String GUARD = "sga-guard.service";
  private static final String SETTINGS = "/etc/sga/";

  /** Lets an executor that works delete its machine first, and one that was killed start again. */
  private static final Duration GUARD_MARGIN = Duration.ofMinutes(5);

  private static final int GUARD_STEP_SECONDS = 15;

  private final NodeProperties properties;
  private final Map<String, String> besideSettings;
  private final String script = resource("sga-node");
  private final String unit = resource(UNIT);
  private final String guard = resource(GUARD);

  public CloudInit(
      NodeProperties properties,
      String executorHash,
      StockImage image,
      Duration bootTimeout,
      Duration orphanTimeout) {
    this.properties = properties;
    besideSettings = new TreeMap<>(image.files());
    besideSettings.put("executor.sha256", executorHash + "\n");
    Duration silence = orphanTimeout.plus(GUARD_MARGIN);
    long first = silence.plus(bootTimeout).toMillis() / 1000;
    besideSettings.put(
        "guard.seconds", first + " " + silence.toMillis() / 1000 + " " + GUARD_STEP_SECONDS + "\n");
    besideSettings.put("cloud.sh", resource(image.script()));
  }

  @Override
  public String of(String machine) {
    ObjectNode config = Json.MAPPER.createObjectNode();
    ArrayNode files = config.putArray("write_files");
    write(files, "/usr/local/sbin/sga-node", "0755", script);
    write(files, "/etc/systemd/system/" + UNIT, "0644", unit);
    write(files, "/etc/systemd/system/" + GUARD, "0644", guard);
    write(files, SETTINGS + "node.properties", "0600", properties.of(machine));
    besideSettings.forEach((name, content) -> write(files, SETTINGS + name, "0600", content));
    ArrayNode commands = config.putArray("runcmd");
    systemctl(commands, "enable", "--now", "--no-block", GUARD);
    // An unattended upgrade restarts services, which would kill running commands.
    systemctl(commands, "disable", "--now", "apt-daily.timer", "apt-daily-upgrade.timer");
    systemctl(commands, "enable", "--now", "--no-block", UNIT);
    return "#cloud-config\n" + config.toPrettyString() + "\n";
  }

  private static void write(ArrayNode files, String path, String mode, String content) {
    files.addObject().put("path", path).put("permissions", mode).put("content", content);
  }

  private static void systemctl(ArrayNode commands, String... arguments) {
    Stream.of(arguments).forEach(commands.addArray().add("systemctl")::add);
  }

  private static String resource(String name) {
    try {
      return IOUtils.toString(
          requireNonNull(CloudInit.class.getResource("node/" + name), name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
