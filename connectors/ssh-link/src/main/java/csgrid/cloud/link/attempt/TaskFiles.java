package csgrid.cloud.link.attempt;

import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.trees.HostAttempt;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** One attempt's files on a machine of the link, and how they get there. */
abstract class TaskFiles extends HostAttempt {
  final MachineSession machine;

  TaskFiles(MachineSession machine, String key, Task task, String root) {
    super(key, task, root, logsOf(key), machine.storage.folderOf(key));
    this.machine = machine;
  }

  /** It is safe to repeat, and throws {@link StoreException} if no such machine can take them. */
  abstract void send() throws IOException, InterruptedException;

  private static Map<String, String> logsOf(String key) {
    Map<String, String> logs = new HashMap<>();
    for (LiveLogs.Stream stream : LiveLogs.Stream.values()) {
      logs.put(stream.fileName(), MachineSession.logOf(key, stream));
    }
    return logs;
  }
}
