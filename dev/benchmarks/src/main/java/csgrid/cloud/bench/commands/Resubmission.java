package csgrid.cloud.bench.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.bench.Samples;
import csgrid.cloud.bench.Series;
import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;

/**
 * Times {@code sga submit} after one of many files has changed, beside {@code rsync -a} between two
 * local copies. The change keeps the file's size and time, so rsync misses it, and the snapshot may
 * not. The commands wait for one that sleeps, so that no checkout disturbs either program.
 */
public final class Resubmission {
  private static final int FILES_IN_A_FOLDER = 100;
  private static final int FILE_BYTES = 1024;
  private static final int WARM_UP_ROUNDS = 2;
  private static final int ROUNDS = 5;

  private final Path sga;
  private final Path folder;
  private final Path project;

  private Resubmission(Path dist, Path folder) {
    this.sga = dist.resolve("bin/sga");
    this.folder = folder;
    this.project = folder.resolve("project");
  }

  /** The arguments are the distribution and, if wanted, the number of files. */
  public static void main(String[] arguments) throws Exception {
    Path dist = Path.of(arguments[0]).toAbsolutePath();
    int files = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 100_000;
    Path folder = Files.createTempDirectory("sga-bench");
    try (WarmServer unused = new WarmServer(dist, folder, 1, "--dir", folder + "/server")) {
      new Resubmission(dist, folder).measure(files);
    } finally {
      FileTrees.delete(folder);
    }
  }

  private void measure(int files) throws IOException, InterruptedException {
    for (int i = 0; i < Math.max(1, files / FILES_IN_A_FOLDER); i++) {
      Samples.fill(project.resolve("d" + i), FILES_IN_A_FOLDER, FILE_BYTES);
    }
    Path changing = Files.writeString(project.resolve("d0/changing"), "-");
    FileTime time = Files.getLastModifiedTime(changing);
    Path empty = Files.createDirectory(folder.resolve("empty"));
    String sleeper = output("submit", "--project", empty, "--", "sleep", "3600");
    ProcessBuilder submit =
        sga("submit", "--project", project, "--after", sleeper, "--", "cat", "d0/changing");
    List<String> rsync = List.of("rsync", "-a", "project/", "copy");
    Report.figure("the first submission (s)", Programs.seconds(submit));
    Programs.seconds(folder, rsync);

    Series own = new Series();
    Series rival = new Series();
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      Files.setLastModifiedTime(Files.writeString(changing, "" + (round + WARM_UP_ROUNDS)), time);
      double submitted = Programs.seconds(submit);
      double synced = Programs.seconds(folder, rsync);
      if (round >= 0) {
        own.add(submitted);
        rival.add(synced);
      }
    }
    Report.figure("sga submit after one of " + files + " files changed (s)", own.median());
    Report.figure("rsync -a (s)", rival.median());
    Report.atMost("sga submit / rsync -a", own.median() / rival.median(), 2);

    Files.setLastModifiedTime(Files.writeString(changing, "x"), time);
    String check = "test $(cat d0/changing) = x";
    Programs.seconds(sga("submit", "--wait", "--project", project, "--", "sh", "-c", check));
    System.out.println("A command saw a change that kept the file's size and time");
  }

  private String output(Object... words) throws IOException {
    Process process = sga(words).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
  }

  private ProcessBuilder sga(Object... words) {
    ProcessBuilder builder = new ProcessBuilder(sga.toString());
    Stream.of(words).map(Object::toString).forEach(builder.command()::add);
    builder.environment().put("SGA_DIR", folder + "/server");
    return builder;
  }
}
