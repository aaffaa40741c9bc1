package csgrid.cloud.local;

import csgrid.cloud.local.compute.ExecutorHost;
import csgrid.cloud.local.compute.MachineFaults;
import csgrid.cloud.local.compute.Machines;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;

/** A public cloud on loopback, whose machines are executors on this computer. Thread-safe. */
public interface EmulatedCloud extends AutoCloseable {
  /** Starts {@code azure} or {@code aws}, with machines that run this {@code sga-executor}. */
  static EmulatedCloud start(String name, Path dir, Path executor) throws IOException {
    return switch (name) {
      case "azure" -> LocalCloud.builder(dir).executor(executor).start();
      case "aws" -> LocalAws.start(dir, executor, Duration.ZERO);
      default ->
          throw new IllegalArgumentException("There is no local " + name + ". Choose azure or aws");
    };
  }

  /** The name of the SGA's connector. */
  String name();

  /** A copy of what {@link #settingsFile} holds. */
  Properties settings();

  /** Complete settings for the SGA, the host's keys included. */
  Path settingsFile();

  Machines fleet();

  /** The names of the machines that exist, booting ones and those being deleted included. */
  default List<String> machines() {
    return fleet().names();
  }

  default int machinesCreated() {
    return fleet().created();
  }

  /** Disks and network interfaces that deleted machines left behind, and that would be billed. */
  List<String> leftovers();

  /** How many requests have reached its storage, from the server and the machines together. */
  long storageRequests();

  /** How many messages have been sent, in both directions together. */
  long messages();

  /**
   * Call it before any machine boots. Commands see this computer's /usr and /opt, and unless the
   * cloud is root's they run under its account, so a folder's mode does not keep them out.
   */
  default void hideFromCommands(Path folder) {
    fleet().image().hide(folder);
  }

  /** Changes how many machines may exist at once. */
  void setQuota(int machines);

  MachineFaults machineFaults();

  MessageFaults broker();

  /**
   * Takes a machine away as the cloud does a spot one: its processes get SIGKILL and it is deleted.
   * Its metadata service announces that for the time of the {@code notice}, which may be zero.
   * Returns at once, with whether there is such a machine.
   */
  default boolean evict(String machine, Duration notice) {
    return fleet().evict(machine, notice);
  }

  /** Sends SIGKILL to a machine's executor. The machine stays. Returns whether one was running. */
  default boolean killExecutor(String machine) {
    return fleet().host(machine).map(ExecutorHost::killExecutor).orElse(false);
  }

  /**
   * Kills a machine's executor, if it runs, and starts another on the same work folder. Returns
   * false if the machine is unknown, has not booted or is being deleted.
   */
  default boolean restartExecutor(String machine) throws IOException {
    ExecutorHost host = fleet().host(machine).orElse(null);
    return host != null && host.restartExecutor();
  }

  /** Ends the machines, then the services. Safe to repeat. */
  @Override
  void close();
}
