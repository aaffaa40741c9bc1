package csgrid.cloud.executor.attempt;

import csgrid.cloud.executor.files.NodeStore;
import csgrid.cloud.executor.gang.GangHost;
import csgrid.cloud.executor.isolation.Isolation;
import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.SandboxSettings;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.Task;
import java.util.Set;
import java.util.TreeSet;

/** What a node's attempts share. */
public record AttemptServices(
    SandboxSettings sandbox,
    Job.Bounds bounds,
    boolean liveLogs,
    NodeStore store,
    Isolation isolation,
    GangHost site) {
  private static final Set<String> WITH_ANY_SANDBOX =
      Set.of(
          Capability.PROJECTS,
          Capability.OUTPUTS,
          Capability.CHECKPOINTS,
          Capability.GANGS,
          Capability.QUEUE);

  /** The {@link Capability} names that this node declares. */
  public Set<String> capabilities() {
    Set<String> all = new TreeSet<>(WITH_ANY_SANDBOX);
    all.addAll(isolation.capabilities());
    return all;
  }

  /** The SGA checks too, but a machine may have restarted with other settings since it declared. */
  void checkFor(Task task) {
    Set<String> lacking = new TreeSet<>(task.requiredCapabilities());
    lacking.removeAll(capabilities());
    if (!lacking.isEmpty()) {
      throw new IllegalArgumentException(
          "this machine lacks the capability " + String.join(", ", lacking));
    }
  }
}
