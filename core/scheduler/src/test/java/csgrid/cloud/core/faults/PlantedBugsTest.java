package csgrid.cloud.core.faults;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.core.elastic.Decider;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.journal.MemoryJournal;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that the simulation can fail: it must notice each of these edits to the real source. */
@Tag("slow")
class PlantedBugsTest {
  private static final Path SOURCE = Path.of("src/main/java/csgrid/cloud/core");
  private static final String BACKEND = "../../../../../../../backend/" + SOURCE + "/";

  private static final List<Bug> IN_DECISIONS =
      List.of(
          new Bug(
              "scheduler/state/Command.java",
              "attempt().key().equals(attemptKey)",
              "true",
              "An outcome is not that of the files|overbooked|A busy machine"),
          new Bug(
              "scheduler/fleet/Fleet.java",
              "!machines.containsKey(name)",
              "false",
              "A machine was left"),
          new Bug(
              "scheduler/fleet/Fleet.java",
              "decisions.then(world -> world.lookUpMachine(machine.name()));",
              "vanished(machine.name());",
              "A busy machine was deleted"),
          new Bug(
              "scheduler/fleet/Scaler.java",
              "Math.min(group.roomInPool(), limits.maxMachines() - fleet.size())",
              "Math.min(group.pool.max() - group.live(), limits.maxMachines() - fleet.size())",
              "Too many machines"),
          new Bug(
              "scheduler/fleet/Fleet.java",
              "machine.lastProbeAt = now;",
              "machine.lastProbeAt = now; probeEchoed(machine, null);",
              "A busy machine was deleted"),
          new Bug(
              "scheduler/placing/Preemption.java",
              "machine.freeCores() >= command.needs().cores()",
              "true",
              "A machine was overbooked"),
          new Bug(
              "scheduler/attempts/Dispatch.java",
              "clock.now() - command.lastNews >= 2 * limits.heartbeatInterval()",
              "false",
              "A command never ended|A busy machine was deleted"),
          new Bug(
              "scheduler/attempts/CommandLifecycle.java",
              "intent == Intent.RUN ? CommandPhase.QUEUED : CommandPhase.HELD",
              "CommandPhase.QUEUED",
              "A stopped command was placed"),
          new Bug(
              "elastic/Decider.java",
              "journalFailure = e;",
              "journalFailure = e; decisions.carryOut(owner::show, effects);",
              "two outcomes|after its outcome|two attempts|stayed open|busy machine|closed record"),
          new Bug(
              "elastic/Decider.java",
              "journal.save(fresh.values(), Collections.emptySet());",
              "",
              "A command never ended|two attempts"),
          new Bug(
              "elastic/Decider.java",
              "command != null",
              "false",
              "two outcomes|after its outcome|two attempts|overbooked|was left|busy"
                  + " machine|forgotten"));

  private static final List<Bug> IN_RECOVERY =
      List.of(
          new Bug(
              BACKEND + "journal/Journal.java",
              "\" excluded.open, record = excluded.record WHERE open\"",
              "\" excluded.open, record = excluded.record\"",
              "A closed record changed"),
          new Bug(
              "elastic/Decider.java",
              "rebuild(e);",
              "",
              "A half-made change went on|never ended|overbooked"),
          new Bug(
              "scheduler/fleet/Fleet.java",
              "machine.failedDeletes++",
              "0",
              "A delete did not back off"),
          new Bug(
              "scheduler/attempts/Dispatch.java",
              "machine.confirmReadUpTo(command.overdueSince)",
              "true",
              "A busy machine was deleted"),
          new Bug(
              "scheduler/attempts/CommandLifecycle.java",
              "outcome.withReason(Reason.FAILED).withDetail(detail)",
              "outcome",
              "Publishing went round in circles"),
          new Bug(
              "scheduler/attempts/CommandLifecycle.java",
              "outcome.withDetail(detail)",
              "outcome",
              "The cause of a loss was not given"),
          new Bug(
              BACKEND + "rules/RetryRules.java",
              "outcome.reason() == Outcome.Reason.WITHDRAWN",
              "outcome.reason() == Outcome.Reason.WITHDRAWN || outcome.reason() =="
                  + " Outcome.Reason.FAILED",
              "tried again"),
          new Bug(
              "scheduler/state/Machine.java",
              "!capabilities.containsAll(wanted)",
              "false",
              "A node got what it cannot run"),
          new Bug(
              "scheduler/placing/CapabilityCheck.java",
              "missing.removeAll(boot.capabilities);",
              "missing.clear();",
              "A command never ended"));

  private static final List<Bug> IN_GANGS =
      List.of(
          new Bug(
              "scheduler/attempts/Gangs.java",
              "ready.size() < gang.parts.size()",
              "false",
              "A gang started before"),
          new Bug(
              "scheduler/attempts/Elasticity.java",
              "newest.standing = Standing.ASKED;",
              "newest.standing = Standing.DISMISSED;",
              "without consent"),
          new Bug(
              "scheduler/state/Gang.java",
              "worst.isPresent()",
              "head().failure().isPresent()",
              "files were missing|after its outcome|not that of the files"));

  private static final List<Bug> IN_QUEUES_AND_RETRIES =
      List.of(
          new Bug(
              "scheduler/attempts/Dispatch.java",
              "roomFor(command, machine)",
              "attempt.sentAhead() ? roomFor(command, machine) : null",
              "A machine was overbooked"),
          new Bug(
              "scheduler/attempts/Dispatch.java",
              "reissue(command, Wish.RECALL);",
              "reissue(command, Wish.WITHDRAW); command.changeAttempt(attempt ->"
                  + " attempt.withWish(Wish.RECALL));",
              "had begun was forgotten"),
          new Bug(
              "scheduler/attempts/Dispatch.java",
              "keys.add(all.get(i).key());",
              "keys.add(0, all.get(i).key());",
              "from the last checkpoint"),
          new Bug(
              "scheduler/attempts/CommandLifecycle.java",
              "command.changeNeeds(next.get());",
              "",
              "Memory did not grow|stayed on spot"),
          new Bug(
              "elastic/Decider.java",
              "failedParent(needs)",
              "Optional.<String>empty()",
              "before its parent succeeded"));

  private static final String SWITCH = "csgrid.cloud.core.PlantedBug";

  @TempDir static Path folder;

  private static URLClassLoader loader;

  /** The right and the wrong text are both an expression, or both statements. */
  record Bug(String file, String right, String wrong, String symptoms) {
    String plantedIn(String source) {
      assertThat(source).as(file).containsOnlyOnce(right);
      String isOn = SWITCH + ".on == " + bugs().indexOf(this);
      String form = right.endsWith(";") ? "if (%s) { %s } else { %s }" : "(%s ? (%s) : (%s))";
      return source.replace(right, form.formatted(isOn, wrong, right));
    }

    @Override
    public String toString() {
      return file + ": " + right;
    }
  }

  static List<Bug> bugs() {
    return Stream.of(IN_DECISIONS, IN_RECOVERY, IN_GANGS, IN_QUEUES_AND_RETRIES)
        .flatMap(List::stream)
        .toList();
  }

  /** Each is behind a switch, so that the core is compiled and loaded only once. */
  @BeforeAll
  static void plantThemAll() throws IOException {
    Map<String, String> sources = new HashMap<>();
    sources.put(
        "PlantedBug.java",
        "package csgrid.cloud.core; public class PlantedBug { public static int on; }");
    for (Bug bug : bugs()) {
      String original = Files.readString(SOURCE.resolve(bug.file()));
      sources.put(bug.file(), bug.plantedIn(sources.getOrDefault(bug.file(), original)));
    }
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                folder.toString()));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      Path file = folder.resolve(Path.of(source.getKey()).getFileName());
      arguments.add(Files.writeString(file, source.getValue()).toString());
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    loader = new CoreFirst(folder);
  }

  @AfterAll
  static void close() throws IOException {
    loader.close();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("bugs")
  void theSimulationNoticesIt(Bug bug) throws Exception {
    loader.loadClass(SWITCH).getField("on").setInt(null, bugs().indexOf(bug));

    Object failure =
        loader
            .loadClass(FaultSimulation.class.getName())
            .getMethod("firstFailure", long.class, long.class)
            .invoke(null, 0, 5000);

    assertThat(failure.toString()).containsPattern(bug.symptoms());
  }

  /** Loads the edited classes, and the rest of the core afresh so that it links to them. */
  private static final class CoreFirst extends URLClassLoader {
    CoreFirst(Path edits) throws IOException {
      super(
          new URL[] {
            edits.toUri().toURL(),
            locationOf(Decider.class),
            locationOf(Journal.class),
            locationOf(MemoryJournal.class),
            locationOf(FaultSimulation.class)
          },
          PlantedBugsTest.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("csgrid.cloud.core.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }

    private static URL locationOf(Class<?> type) {
      return type.getProtectionDomain().getCodeSource().getLocation();
    }
  }
}
