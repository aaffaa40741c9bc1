package csgrid.cloud.link.attempt;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.link.mapped.InputSnapshot;
import csgrid.cloud.link.mapped.MappedResult;
import csgrid.cloud.link.mapped.OutputMap;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.ssh.trees.Returned;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ChangeSet;
import java.io.IOException;
import java.util.List;

/** A CSGrid task's files, which go from and to the places that its maps name. */
final class MappedCopy extends TaskFiles {
  private final MappedResult result;

  MappedCopy(MachineSession machine, String key, Task task) {
    super(machine, key, task, task.rootFolder());
    this.result = new MappedResult(machine.storage, key, task);
  }

  @Override
  protected List<TreePath> trees() {
    return OutputMap.of(task).outermost();
  }

  @Override
  void send() throws IOException, InterruptedException {
    String inputs = InputSnapshot.of(machine.storage.store.trees(), task);
    result.noteServerFiles(inputs);
    machine.inputs.send(machine, key, task, inputs);
  }

  @Override
  protected ChangeSet store(TreeStore store, Returned returned) throws IOException {
    return result.store(returned);
  }
}
