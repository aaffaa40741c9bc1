package csgrid.cloud.local.compute;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.local.process.ChildProcess;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One VM. As in Azure, it exists until it is deleted, whatever becomes of its executor. */
final class Machine {
  private static final System.Logger LOG = System.getLogger(Machine.class.getName());

  private final MachineImage image;
  private final String name;
  private final UUID vmId = UUID.randomUUID();
  private final Instant created = Instant.now();
  private final Operation creation = new Operation();
  private MachineSpec spec;
  private @Nullable Operation deletion;
  private @Nullable ChildProcess executor;

  Machine(MachineSpec spec, MachineImage image) {
    this.spec = spec;
    this.name = spec.name();
    this.image = image;
  }

  String name() {
    return name;
  }

  Operation creation() {
    return creation;
  }

  synchronized @Nullable Operation deletion() {
    return deletion;
  }

  synchronized MachineSpec spec() {
    return spec;
  }

  synchronized void update(MachineSpec wanted) throws ApiException {
    if (deletion != null) {
      throw new ApiException(409, "OperationNotAllowed", name + " is marked for deletion");
    }
    if (!Arrays.equals(wanted.customData(), spec.customData())) {
      throw new ApiException(
          409, "PropertyChangeNotAllowed", "Changing osProfile.customData is not allowed");
    }
    spec = wanted;
  }

  synchronized void boot() {
    if (deletion != null) {
      return;
    }
    try {
      executor = image.boot(name, spec.customData());
      executor.onExit(this::executorEnded);
      creation.succeed();
    } catch (IOException e) {
      creation.fail(new ApiException(500, "OSProvisioningClientError", e.toString()));
    }
  }

  synchronized Operation markForDeletion() {
    creation.cancel();
    deletion = new Operation();
    return deletion;
  }

  /** Ends the executor's process tree and removes the disk. Blocks until both are done. */
  void destroy() {
    ChildProcess running;
    synchronized (this) {
      running = executor;
    }
    if (running != null) {
      running.close();
    }
    executorEnded();
    try {
      image.removeDisk(name);
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Part of the disk of " + name + " stays until the next start", e);
    }
  }

  synchronized ObjectNode describe() {
    String state = creation.isRunning() ? "Creating" : creation.status();
    ObjectNode resource = spec.describe();
    resource
        .withObject("/properties")
        .put("vmId", vmId.toString())
        .put("timeCreated", created.toString())
        .put("provisioningState", deletion == null ? state : "Deleting");
    return resource;
  }

  private synchronized void executorEnded() {
    if (executor == null) {
      return;
    }
    executor = null;
    try {
      image.removePidFile(name);
    } catch (IOException e) {
      LOG.log(Level.WARNING, "The pid file of " + name + " stays until the next start", e);
    }
  }
}
