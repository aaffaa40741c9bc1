package csgrid.cloud.sga.slurm;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;

/** Tasks and settings for tests. */
public final class Tasks {
  private Tasks() {}

  public static ImmutableTask inProject(String id, Object folder, String... words) {
    return ImmutableTask.builder()
        .commandId(id)
        .addArgv(words)
        .project(ImmutableProjectFiles.builder().path(folder.toString()).build())
        .build();
  }

  static List<Task> sweep(String stem, int size, Object folder) {
    return IntStream.range(0, size)
        .<Task>mapToObj(i -> inProject(stem + i, folder, "true"))
        .toList();
  }

  static Task fromCsgrid(String id, Object root, String sandbox, String output, String line) {
    return ImmutableTask.builder()
        .commandId(id)
        .commandLine(line)
        .rootFolder(root.toString())
        .sandbox(TreePath.of(sandbox))
        .outputFolder(TreePath.of(output))
        .build();
  }

  /** Takes pairs such as {@code sga_max_queue=1}. */
  public static SlurmSettings settings(String... pairs) {
    return SlurmSettings.read(new Settings(properties(pairs)));
  }

  static Properties properties(String... pairs) {
    Properties given = new Properties();
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      given.setProperty(parts[0], parts[1]);
    }
    return given;
  }
}
