package csgrid.cloud.executor.sandbox.bubblewrap;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.executor.cgroup.Cgroup;
import csgrid.cloud.executor.isolation.Isolation;
import csgrid.cloud.executor.process.CommandGroups;
import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.channel.NodeContract;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableImage;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.supervisor.ExitRecord;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A machine's real sandbox, with the test in the place of the node that fetches and stores. */
final class TestSandbox {
  static final String PROJECT = "/home/user/project";

  private final SandboxSettings settings;
  private final Isolation isolation;
  private final Path scratch;

  TestSandbox(Path work, String... keysAndValues) throws IOException, InterruptedException {
    Properties properties = new Properties();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      properties.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    Settings given = new Settings(properties);
    settings = SandboxSettings.read(given);
    scratch = Files.createDirectories(work.resolve("scratch"));
    isolation = Isolation.open(settings, Optional.empty(), List.of(work), scratch);
  }

  /** The tests name a tree by the folder in which it lies. */
  static ImmutableImage image(Path folder) {
    return ImmutableImage.builder().reference("test").tree(folder.toString()).build();
  }

  static ImmutableTask.Builder task() {
    return ImmutableTask.builder()
        .commandId("c")
        .project(ImmutableProjectFiles.builder().path(PROJECT).build());
  }

  static ImmutableTask.Builder shell(String line) {
    return task().addArgv("sh", "-c", line);
  }

  static ImmutableAssignment.Builder assign(ImmutableTask.Builder task) {
    return ImmutableAssignment.builder()
        .attemptKey(UUID.randomUUID().toString())
        .task(task.build());
  }

  Run prepare(ImmutableTask.Builder task) throws IOException {
    return prepare(assign(task));
  }

  Run prepare(ImmutableAssignment.Builder assignment) throws IOException {
    return new Run(assignment.build());
  }

  /** Runs a task that must succeed, and returns its output. */
  String output(ImmutableTask.Builder task) throws IOException, InterruptedException {
    try (Run run = prepare(task)) {
      return run.output();
    }
  }

  /** One attempt. */
  final class Run implements AutoCloseable {
    final Sandbox.Place place;
    final Path files;
    final Cgroup group;
    Job job;
    private @Nullable CommandProcess process;

    private Run(Assignment assignment) throws IOException {
      Path folder = Files.createDirectory(scratch.resolve(assignment.attemptKey()));
      place = isolation.sandbox().reserveProject(assignment, Path.of(PROJECT), folder);
      files = Files.createDirectory(place.sandboxFolder());
      assignment.task().sharedTrees().forEach(tree -> place.show(tree, Path.of(tree)));
      CommandGroups groups = isolation.groups();
      group = groups == null ? null : groups.create(settings.limitsFor(assignment));
      Job.Bounds bounds = new Job.Bounds(1 << 20, Duration.ofSeconds(30), Duration.ofSeconds(30));
      job = new Job(assignment.attemptKey(), assignment.task(), folder, bounds, group, Map.of());
    }

    CommandProcess start() throws IOException {
      if (process == null) {
        process = CommandProcess.start(job, place.prepare(null), () -> {});
      }
      return process;
    }

    /** Starts it, and waits until it has made the file "ready". */
    CommandProcess startAndAwaitReady() throws IOException {
      CommandProcess started = start();
      NodeContract.eventually(() -> Files.exists(files.resolve("ready")));
      return started;
    }

    ExitRecord exit() throws IOException, InterruptedException {
      CommandProcess started = start();
      return started.awaitExit().orElseThrow(started::failure);
    }

    String output() throws IOException, InterruptedException {
      assertThat(exit().exitCode()).as(Files.readString(job.stderr())).hasValue(0);
      return Files.readString(job.stdout());
    }

    @Override
    public void close() throws IOException {
      if (process != null) {
        process.close();
      }
      if (group != null) {
        CommandGroups.remove(group);
      }
      FileTrees.delete(job.scratch());
      place.release();
    }
  }
}
