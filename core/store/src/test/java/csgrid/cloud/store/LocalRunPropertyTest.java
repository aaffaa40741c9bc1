package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.ApplyReport;
import csgrid.cloud.files.apply.Changes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random programs run both on a node and in place. For more of them, set {@code store.seeds}. */
@Tag("slow")
class LocalRunPropertyTest extends ProjectFixture {
  private static final String FOLDER = "folder";

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("store.seeds", 40));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theProjectEndsAsALocalRunLeavesItHoweverOftenTheWorkIsCutShort(int seed) throws Exception {
    ShellPrograms programs = new ShellPrograms(seed);
    user(programs.project() + "; cp -a . ../local; cp -a . ../resumed");
    String program = programs.changes(8);
    Changes changes = run(snapshot(), program);
    Trees.shell(local("local"), program);

    assertThat(clashes(apply(changes))).as(program).isEmpty();
    assertThat(state(project())).as(program).isEqualTo(state(local("local")));

    Path resumed = local("resumed");
    changes.within(programs.someOf(changes.paths())).applyTo(resumed, aside());
    changes.withoutDeletions().within(programs.someOf(changes.paths())).applyTo(resumed, aside());
    for (int repeat = 0; repeat < 2; repeat++) {
      assertThat(clashes(changes.applyTo(resumed, aside()))).as(program).isEmpty();
      assertThat(state(resumed)).as(program).isEqualTo(state(local("local")));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whatTheUserDidMeanwhileStaysAndEveryChangeIsAppliedOrNamed(int seed) throws Exception {
    ShellPrograms programs = new ShellPrograms(-1 - seed);
    user(programs.project() + "; cp -a . ../local");
    Map<String, String> base = contents(project());
    String program = programs.changes(6);
    String edits = programs.changes(4);
    Changes changes = run(snapshot(), program);
    Trees.shell(local("local"), program);
    user(edits);
    Map<String, String> command = contents(local("local"));
    Map<String, String> user = contents(project());
    String story = program + "\nand the user:\n" + edits;

    ApplyReport report = apply(changes);

    Map<String, String> merged = contents(project());
    assertThat(report.failures()).as(story).isEmpty();
    for (String path : union(base, command, user, merged)) {
      boolean byUser = !Objects.equals(base.get(path), user.get(path));
      boolean byCommand = !Objects.equals(base.get(path), command.get(path));
      // Deleting a file, and making a folder by its name, agrees with a user who deleted it too.
      boolean replaced = !user.containsKey(path) && !sameKind(base.get(path), command.get(path));
      if (!byCommand || (byUser && !replaced)) {
        assertThat(merged.get(path)).as("%s in %s", path, story).isEqualTo(user.get(path));
      }
      if (byCommand && !Objects.equals(merged.get(path), command.get(path))) {
        assertThat(report.paths())
            .as("%s in %s", path, story)
            .anyMatch(TreePath.parse(path)::startsWith);
      }
    }
    if (base.equals(user)) {
      assertThat(merged).as(story).isEqualTo(command);
    }

    assertThat(clashes(changes.within(report.paths()).forceOnto(project(), aside())))
        .as(story)
        .isEmpty();

    Map<String, String> forced = contents(project());
    Set<String> kept = new HashSet<>(forced.values());
    kept.addAll(contents(aside()).values());
    for (String path : union(base, command, user)) {
      if (!Objects.equals(base.get(path), command.get(path))) {
        assertThat(forced.get(path)).as("%s in %s", path, story).isEqualTo(command.get(path));
      }
      String own = user.getOrDefault(path, FOLDER);
      if (!own.equals(FOLDER) && (!own.equals(base.get(path)) || !command.containsKey(path))) {
        assertThat(kept).as("%s in %s", path, story).contains(own);
      }
    }
  }

  private static boolean sameKind(String one, String other) {
    return one != null && other != null && one.split(" ")[0].equals(other.split(" ")[0]);
  }

  @SafeVarargs
  private static Set<String> union(Map<String, String>... trees) {
    Set<String> paths = new TreeSet<>();
    Arrays.stream(trees).forEach(tree -> paths.addAll(tree.keySet()));
    return paths;
  }

  /** Each path's kind and content, without its mode. */
  private static Map<String, String> contents(Path folder) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    for (Path path : Trees.walk(folder)) {
      String content =
          Files.isSymbolicLink(path)
              ? "link " + FileNames.textOf(Files.readSymbolicLink(path))
              : Files.isDirectory(path) ? FOLDER : "file " + Hash.of(Files.readAllBytes(path));
      contents.put(FileNames.textOf(folder.relativize(path)), content);
    }
    return contents;
  }
}
