package csgrid.cloud.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.pattern.PathPatterns;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A program must leave its project as running its commands one by one would, whatever happens. */
class RandomProgramsTest extends GraphFixture {
  private static final int COMMANDS = 24;
  private static final List<String> FILES =
      List.of("f", "a", "b", "d/1", "d/2", "e/1", "p-1.txt", "p-2.txt");
  private static final List<String> TEMPS = List.of("t1", "t2");

  private final Map<String, Action> actions = new HashMap<>();
  private Random random;

  /** Writes a digest of all its inputs to each target, after deleting a path. */
  private record Action(CommandSpec spec, List<String> targets, String deleted) {
    void runIn(Path folder) throws IOException {
      String seen =
          Hash.of((spec.name() + contents(folder, spec.inputs())).getBytes(UTF_8)).toString();
      FileTrees.delete(folder.resolve(deleted));
      write(folder, spec.name() + " " + seen);
    }

    void write(Path folder, String text) throws IOException {
      for (String target : targets) {
        Files.createDirectories(folder.resolve(target).getParent());
        Files.writeString(folder.resolve(target), text);
      }
    }
  }

  /** {@code -Dsga.seeds=1000} tries more. */
  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("sga.seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void equalsRunningItsCommandsOneByOne(long seed) throws Exception {
    random = new Random(seed);
    second.room = 0;
    first.returnsEverything = seed % 3 == 0;
    Path serial = Files.createDirectory(folder.resolve("serial"));
    for (Path each : List.of(project, serial)) {
      Files.writeString(each.resolve("f"), "submitted");
      Files.writeString(Files.createDirectory(each.resolve("d")).resolve("0"), "old");
    }
    List<CommandSpec> program = new ArrayList<>();
    while (program.size() < COMMANDS) {
      Action action = invent("c" + program.size(), serial);
      action.runIn(serial);
      actions.put(action.spec().name(), action);
      program.add(action.spec());
    }
    for (String temp : TEMPS) {
      Files.deleteIfExists(serial.resolve(temp));
    }

    if (seed % 2 == 0) {
      graph(false, false, program);
    } else {
      for (CommandSpec command : program) {
        submit(command);
        if (random.nextInt(3) > 0) {
          endOne(false);
        }
      }
    }
    runToTheEnd();

    assertThat(contents(project, List.of(".")))
        .containsExactlyInAnyOrderEntriesOf(contents(serial, List.of(".")));
  }

  private Action invent(String name, Path serial) throws IOException {
    List<String> readable = new ArrayList<>();
    for (String input :
        Stream.of(FILES, TEMPS, List.of("d", "e", "p-*.txt", "d/*"))
            .flatMap(List::stream)
            .toList()) {
      if (!contents(serial, List.of(input)).isEmpty()) {
        readable.add(input);
      }
    }
    Set<String> inputs = new TreeSet<>();
    for (int count = random.nextInt(4); count > 0; count--) {
      inputs.add(pick(readable));
    }
    String own = "d/" + (3 + random.nextInt(3));
    String file = pick(FILES);
    String temp = pick(TEMPS);
    return switch (random.nextInt(8)) {
      case 0 -> action(name, inputs, "d", List.of(own), "none");
      case 1 ->
          action(name, inputs, "p-*.txt", List.of("p-" + (1 + random.nextInt(3)) + ".txt"), "none");
      case 2 -> {
        inputs.add("d");
        yield action(name, inputs, "d", List.of(own), "d/" + pick(List.of(0, 3, 4, 5)));
      }
      case 3 -> action(name, inputs, "~" + temp, List.of(temp), "none");
      case 4 -> action(name, inputs, file + " ~" + temp, List.of(file, temp), "none");
      default -> action(name, inputs, file, List.of(file), "none");
    };
  }

  private static Action action(
      String name, Set<String> inputs, String outputs, List<String> targets, String deleted) {
    return new Action(step(name, String.join(" ", inputs), outputs), targets, deleted);
  }

  /** Ends tasks in any order, with failures, hand-backs and restarts between. */
  private void runToTheEnd() throws Exception {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (true) {
      Tally tally = service.tally(new TallyRequest(Selection.ALL, 0, 0));
      assertThat(list(Selection.ALL.only(Selection.State.FAILED)))
          .allMatch(command -> command.exitCode() == 1);
      assertThat(deadline - System.nanoTime()).as("%s", tally).isPositive();
      if (tally.succeeded() == COMMANDS) {
        return;
      } else if (tally.failed() > 0 && (tally.open() == 0 || random.nextInt(4) == 0)) {
        assertThat(service.retry(Selection.ALL.only(Selection.State.FAILED)).problems()).isEmpty();
      } else if (!endOne(true)) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
      } else if (random.nextInt(10) == 0) {
        stop();
        endOne(true);
        start();
      }
    }
  }

  private boolean endOne(boolean mayFail) throws IOException {
    List<Task> open = first.tasks.stream().filter(task -> !first.hasEnded(task)).toList();
    if (open.isEmpty()) {
      return false;
    }
    Task task = pick(open);
    Action action = actions.get(task.argv().get(0));
    switch (mayFail ? random.nextInt(12) : -1) {
      case 0, 1 -> first.end(task, "exited", 1, copy -> action.write(copy, "half done"));
      case 2 -> first.handBack(first.tasks.indexOf(task));
      default -> first.end(task, "exited", 0, action::runIn);
    }
    return true;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Map<String, String> contents(Path folder, List<String> paths) throws IOException {
    PathPatterns wanted = PathPatterns.of(paths);
    Map<String, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String path = folder.relativize(file).toString();
        if (wanted.matches(TreePath.parse(path))) {
          contents.put(path, Files.readString(file));
        }
      }
    }
    return contents;
  }
}
