package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.LoopbackNetwork;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Network namespaces that earlier commands left untouched. To make and remove one takes a fifth of
 * a sandbox's time, and most commands never use theirs. Thread-safe.
 */
final class SpareNetworks {
  private final Queue<LoopbackNetwork> spare = new ConcurrentLinkedQueue<>();

  /** Moves the calling thread into one that no other command has. */
  LoopbackNetwork enter() throws IOException {
    LoopbackNetwork network = spare.poll();
    if (network == null) {
      return LoopbackNetwork.enterNew();
    }
    try {
      network.enter();
      return network;
    } catch (IOException e) {
      network.close();
      throw e;
    }
  }

  /** Its last process must have gone. */
  void giveBack(LoopbackNetwork network) {
    try {
      if (network.isAsNew()) {
        spare.add(network);
        return;
      }
    } catch (IOException unknown) {
      // Then it may have been used.
    }
    network.close();
  }
}
