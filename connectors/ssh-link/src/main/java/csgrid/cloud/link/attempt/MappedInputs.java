package csgrid.cloud.link.attempt;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.link.mapped.InputSnapshot;
import csgrid.cloud.protocol.message.FileMaps;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Copies CSGrid commands' inputs from the store to one machine. */
final class MappedInputs {
  /** By attempt: what it uses outside its sandbox, such as its program. */
  private final Map<String, Set<Map.Entry<String, TreePath>>> shared = new HashMap<>();

  void send(MachineSession machine, String attemptKey, Task task, String tree)
      throws IOException, InterruptedException {
    String room =
        machine
            .ask(
                "make "
                    + task.rootFolder()
                    + ". Give the image's user sudo, or set csbase_csfs_root_dir to a folder that"
                    + " it can write",
                "make_root",
                task.rootFolder())
            .trim();
    machine.sending.lockInterruptibly();
    try {
      List<TreePath> inUse = new ArrayList<>();
      List<TreePath> wanted = new ArrayList<>();
      inputsOf(task).forEach(input -> (isInUse(input) ? inUse : wanted).add(input.getValue()));
      machine.trees.unpack(
          tree,
          path ->
              !path.equals(InputSnapshot.MARKS)
                  && (inUse.stream().noneMatch(path::startsWith)
                      || wanted.stream().anyMatch(path::startsWith)),
          task.rootFolder(),
          room.matches("\\d{1,15}") ? Long.parseLong(room) : Long.MAX_VALUE);
      machine.ask(
          "make the command's output folder",
          "make_folder",
          task.rootFolder() + "/" + task.outputFolder());
      hold(attemptKey, task);
    } finally {
      machine.sending.unlock();
    }
  }

  /** Unpacking a program again would take it away, for a moment, from the command that runs it. */
  synchronized void hold(String attemptKey, Task task) {
    Set<Map.Entry<String, TreePath>> outside = new HashSet<>(inputsOf(task));
    outside.removeIf(input -> input.getValue().startsWith(task.sandbox()));
    shared.put(attemptKey, outside);
  }

  synchronized void release(String attemptKey) {
    shared.remove(attemptKey);
  }

  private synchronized boolean isInUse(Map.Entry<String, TreePath> input) {
    return shared.values().stream().anyMatch(inputs -> inputs.contains(input));
  }

  private static Collection<Map.Entry<String, TreePath>> inputsOf(Task task) {
    FileMaps maps = task.fileMaps();
    return maps == null ? Collections.emptySet() : maps.inputs().entrySet();
  }
}
