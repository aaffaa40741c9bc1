package csgrid.cloud.bench;

import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Copies the same new files up and down with the plugin and with rclone, in turns. */
final class RcloneComparison {
  static final Duration FAR = Duration.ofMillis(100);
  static final int TRANSFERS = 16;
  private static final int WARM_UP_ROUNDS = 3;
  private static final int WARM_UP_OBJECTS = 500;
  private static final int UNPACKED_BYTES = 260 << 10;
  private static final int RCLONE_WARM_UP_FILES = 100;

  private final Rig rig;
  private final Work work;
  private final PluginProcess writer;
  private final PluginProcess reader;
  private final LatencyProxy proxy;
  private final Map<String, Path> uploads = new LinkedHashMap<>();

  private RcloneComparison(
      Rig rig, Work work, PluginProcess writer, PluginProcess reader, LatencyProxy proxy) {
    this.rig = rig;
    this.work = work;
    this.writer = writer;
    this.reader = reader;
    this.proxy = proxy;
  }

  static void run(Path dist, Work work, boolean s3, boolean far) throws IOException, CannotRun {
    Rclone rclone = new Rclone();
    try (Rig rig = new Rig(dist, s3);
        LatencyProxy proxy = rig.proxy(FAR);
        PluginProcess writer = rig.startPlugin();
        PluginProcess reader = rig.startPlugin()) {
      RcloneComparison comparison = new RcloneComparison(rig, work, writer, reader, proxy);
      comparison.warmUp(rclone);
      comparison.measure(rclone, far);
      comparison.readBack();
    }
  }

  private void warmUp(Rclone rclone) throws IOException {
    Account direct = rig.direct();
    int files = work.files();
    rclone.createContainers(direct);
    if (work.files() == 1) {
      // Large files alone make too few requests for the JIT to finish with the SDK.
      Path objects = Samples.fill(rig.newFolder(), WARM_UP_OBJECTS, UNPACKED_BYTES);
      pluginRound(direct, objects, new Tally(), new Tally());
    }
    for (int i = 0; i < WARM_UP_ROUNDS; i++) {
      Path source = Samples.fill(rig.newFolder(), files, work.fileBytes());
      pluginRound(direct, source, new Tally(), new Tally());
    }

    Path source =
        Samples.fill(rig.newFolder(), Math.min(files, RCLONE_WARM_UP_FILES), work.fileBytes());
    rcloneRound(rclone, direct, source, new RcloneTallies());
  }

  private void measure(Rclone rclone, boolean far) throws IOException {
    Account account = far ? rig.through(proxy) : rig.direct();
    int files = work.files();
    Tally pluginUp = new Tally();
    Tally pluginDown = new Tally();
    RcloneTallies rival = new RcloneTallies();
    for (int round = 0; round < work.rounds(); round++) {
      Path source = Samples.fill(rig.newFolder(), files, work.fileBytes());
      if (round % 2 == 0) {
        rcloneRound(rclone, account, source, rival);
      }
      pluginRound(account, source, pluginUp, pluginDown);
      if (round % 2 != 0) {
        rcloneRound(rclone, account, source, rival);
      }
    }
    System.out.printf(Locale.ROOT, "%d x %d KiB%n", files, work.fileBytes() >> 10);
    System.out.println(line("up", pluginUp, rival.up, far));
    if (work.files() == 1) {
      System.out.println(line("down, rclone in one stream", pluginDown, rival.downWhole, far));
      System.out.println(line("down, rclone in 16, checked", pluginDown, rival.downChecked, far));
      System.out.println(line("down, rclone in 16, unchecked", pluginDown, rival.down, far));
    } else {
      System.out.println(line("down", pluginDown, rival.down, far));
    }
  }

  private void pluginRound(Account account, Path source, Tally up, Tally down) throws IOException {
    String sandbox = "sandbox/user/project/command-" + uploads.size();
    String remote = sandbox + "/data";
    uploads.put(remote, source);
    writer.connect(account);
    writer.create(sandbox);
    up.add(() -> writer.up(source, remote));
    Path copy = rig.newFolder();
    reader.connect(account);
    levelMemory();
    down.add(() -> reader.down(remote, copy));
    check(source, copy);
  }

  private void rcloneRound(Rclone rclone, Account account, Path source, RcloneTallies tallies)
      throws IOException {
    String remote = Rclone.CONTAINER + "/" + source.getFileName();
    tallies.up.add(() -> rclone.copy(account, source, remote, TRANSFERS));
    Path copy = rig.newFolder();
    levelMemory();
    Copy down = () -> tallies.down.add(() -> rclone.copy(account, remote, copy, TRANSFERS));
    if (work.files() == 1) {
      tallies.downChecked.add(() -> down.seconds() + rclone.check(account, remote, copy));
      check(source, copy);
      levelMemory();
      tallies.downWhole.add(() -> rclone.copyWhole(account, remote, copy));
    } else {
      down.seconds();
    }
    check(source, copy);
  }

  /**
   * On a virtual machine, memory that was never touched is far slower to fill than memory just
   * freed. So every large download, of either program, follows the deletion of a file of its size.
   */
  private void levelMemory() throws IOException {
    if (work.files() == 1) {
      FileTrees.delete(Samples.fill(rig.newFolder(), 1, work.fileBytes()));
    }
  }

  private void readBack() throws IOException {
    try (PluginProcess fresh = rig.startPlugin()) {
      fresh.connect(rig.direct());
      for (Map.Entry<String, Path> upload : uploads.entrySet()) {
        Path copy = rig.newFolder();
        fresh.down(upload.getKey(), copy);
        check(upload.getValue(), copy);
      }
    }
    System.out.println("A fresh JVM read back all " + uploads.size() + " uploads unchanged");
  }

  private static void check(Path source, Path copy) throws IOException {
    Samples.requireEqual(source, copy);
    FileTrees.delete(copy);
  }

  private static String line(String direction, Tally plugin, Tally rclone, boolean far) {
    return String.format(
        Locale.ROOT,
        "%-30s %6.2f times rclone's speed   plugin %s   rclone %s",
        direction,
        rclone.seconds.median() / plugin.seconds.median(),
        plugin.describe(far),
        rclone.describe(far));
  }

  private interface Copy {
    double seconds() throws IOException;
  }

  /** For a large file, rclone has two ways down that compare checksums and one that does not. */
  private final class RcloneTallies {
    final Tally up = new Tally();
    final Tally down = new Tally();
    final Tally downChecked = new Tally();
    final Tally downWhole = new Tally();
  }

  /** One program's rounds in one direction. */
  private final class Tally {
    final Series seconds = new Series();
    final Series requests = new Series();

    double add(Copy copy) throws IOException {
      LatencyProxy.Traffic start = proxy.traffic();
      double taken = copy.seconds();
      seconds.add(taken);
      requests.add((double) proxy.traffic().since(start).requests());
      return taken;
    }

    String describe(boolean counted) {
      return String.format(
              Locale.ROOT,
              "%.3f s (%.3f to %.3f)",
              seconds.median(),
              seconds.percentile(0),
              seconds.percentile(100))
          + (counted ? ", " + Math.round(requests.median()) + " requests" : "");
    }
  }
}
