package csgrid.cloud.link.attempt;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.link.results.LocalWalk;
import csgrid.cloud.protocol.message.FileMaps;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.tar.TarUpload;
import csgrid.cloud.ssh.trees.Inventory;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Copies CSGrid commands' inputs from the server to one machine, as they are at that moment. */
final class MappedInputs {
  /** By attempt: what it uses outside its sandbox, such as its program. */
  private final Map<String, Set<Map.Entry<String, TreePath>>> shared = new HashMap<>();

  void send(MachineSession machine, String attemptKey, Task task)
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
      TarUpload upload = new TarUpload();
      long bytes = 0;
      for (Map.Entry<String, TreePath> input : inputsOf(task)) {
        if (!isInUse(input)) {
          Path source = existing(input.getKey());
          bytes += sizeOf(source);
          upload.add(source, input.getValue().toString());
        }
      }
      if (room.matches("\\d{1,15}")) {
        machine.trees.requireRoom("The inputs need", bytes, Long.parseLong(room));
      }
      upload.addFolder(task.outputFolder().toString()).sendTo(machine.host, task.rootFolder());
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

  private static long sizeOf(Path input) throws IOException {
    long[] bytes = {0};
    LocalWalk.over(
        input,
        (file, about) -> {
          if (about.isDirectory()) {
            throw new StoreException(
                "The input "
                    + input
                    + " has folders more than "
                    + Inventory.DEEPEST
                    + " levels deep. Pack them into an archive");
          }
          bytes[0] += about.size();
        });
    return bytes[0];
  }

  private static Path existing(String input) throws StoreException {
    try {
      return Paths.get(input).toRealPath();
    } catch (IOException e) {
      throw new StoreException(
          "The input "
              + input
              + " is gone or unreadable. Inputs are read when the machine is"
              + " ready, so leave them in place until the command starts",
          e);
    }
  }
}
