package csgrid.cloud.link.attempt;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.trees.HostTrees;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;

/** A project task's files: its own copy of a snapshot, which the machine is sent only once. */
final class ProjectCopy extends TaskFiles {
  ProjectCopy(MachineSession machine, String key, Task task) {
    super(machine, key, task, MachineSession.STATE + "/" + key);
  }

  @Override
  void send() throws IOException, InterruptedException {
    String tree = requireNonNull(task.project()).tree();
    if (tree == null) {
      throw new StoreException(
          "The command has no snapshot, and its machine cannot see the project");
    }
    boolean keeps = machine.settings.reusesMachines();
    machine.sending.lockInterruptibly();
    try {
      machine.trees.sendProject(tree, keeps ? HostTrees.Use.COPIED_NOW : HostTrees.Use.TAKEN);
      machine.ask(
          "copy the project on its machine", "copy_snapshot", key, tree, keeps ? "keep" : "take");
    } finally {
      machine.sending.unlock();
    }
  }
}
