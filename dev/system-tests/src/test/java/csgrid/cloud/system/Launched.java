package csgrid.cloud.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.local.Prerequisites;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A program under test, with its output in files and a temporary folder of its own. */
final class Launched implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofMinutes(4);

  private final Process process;
  private final Path folder;

  private Launched(Process process, Path folder) {
    this.process = process;
    this.folder = folder;
  }

  /** Starts the command line that {@code line} makes from the program's temporary folder. */
  static Launched start(Path parent, Function<Path, ProcessBuilder> line) throws IOException {
    Path folder = Files.createTempDirectory(parent, "launch");
    ProcessBuilder builder = line.apply(Files.createDirectory(folder.resolve("tmp")));
    builder.redirectOutput(folder.resolve("out").toFile());
    builder.redirectError(folder.resolve("err").toFile());
    return new Launched(builder.start(), folder);
  }

  void assertExits(int code) throws IOException, InterruptedException {
    assertThat(process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)).as(this::output).isTrue();
    assertThat(process.exitValue()).as(this::output).isEqualTo(code);
  }

  /** Waits for a pattern on either stream, and fails at once if the program ends without it. */
  void awaitOutput(String pattern) {
    Predicate<String> found = Pattern.compile(pattern, Pattern.MULTILINE).asPredicate();
    await().atMost(LIMIT).until(() -> !process.isAlive() || found.test(output()));
    assertThat(output()).matches(found, pattern);
  }

  void signal(String name) throws IOException, InterruptedException {
    String kill = "kill -" + name + " " + process.pid();
    assertThat(new ProcessBuilder("/bin/sh", "-c", kill).start().waitFor()).isZero();
  }

  List<ProcessHandle> descendants() {
    return process.descendants().toList();
  }

  Path temporaryFolder() {
    return folder.resolve("tmp");
  }

  String out() {
    return read("out");
  }

  String err() {
    return read("err");
  }

  /** Its warnings, but for the one that a user who is not root always gets. */
  List<String> warnings() {
    return output()
        .lines()
        .filter(line -> line.contains("Warning"))
        .filter(line -> Prerequisites.isRoot() || !line.contains("The sandbox was partial"))
        .toList();
  }

  String output() {
    return out() + err();
  }

  @Override
  public void close() throws InterruptedException {
    process.destroy();
    if (!process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      process.destroyForcibly();
    }
  }

  private String read(String name) {
    try {
      return new String(Files.readAllBytes(folder.resolve(name)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
