package csgrid.cloud.link;

import csgrid.cloud.link.attempt.MachineSession;
import csgrid.cloud.protocol.message.ImmutableNodeFigures;
import csgrid.cloud.protocol.message.NodeFigures;
import csgrid.cloud.ssh.SshHost;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a machine's size and load, which also shows that it answers. */
final class MachineFigures {
  private static final Duration LIMIT = Duration.ofSeconds(30);

  private MachineFigures() {}

  static NodeFigures read(SshHost host) throws IOException {
    String text = host.run(MachineSession.SCRIPT.with("figures"), LIMIT).stdoutText();
    double processors = figure(text, "cpus");
    double memoryKb = figure(text, "MemTotal:");
    return ImmutableNodeFigures.builder()
        .processors((int) processors)
        .memoryMb(memoryKb < 0 ? -1 : (long) (memoryKb / 1024))
        .freeMemoryPercent(percent(figure(text, "MemAvailable:"), memoryKb))
        .loadPercent(percent(figure(text, "load"), processors))
        .build();
  }

  private static double percent(double part, double whole) {
    return part < 0 || whole <= 0 ? -1 : 100 * part / whole;
  }

  private static double figure(String text, String name) {
    Matcher matcher = Pattern.compile("(?m)^" + name + " +(\\d+(\\.\\d+)?)").matcher(text);
    return matcher.find() ? Double.parseDouble(matcher.group(1)) : -1;
  }
}
