package csgrid.cloud.local.compute;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A local cloud's machines, whichever cloud's API makes them. Thread-safe. */
public interface Machines {
  MachineImage image();

  List<String> names();

  /** How many have ever existed. */
  int created();

  Optional<ExecutorHost> host(String name);

  /** Returns whether there is such a machine. */
  boolean evict(String name, Duration notice);
}
