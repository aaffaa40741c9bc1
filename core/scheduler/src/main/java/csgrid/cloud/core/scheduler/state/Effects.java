package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Task;

/**
 * What the scheduler asks of the world. No call may block. Each answer comes back later, as a call
 * on the scheduler or its fleet.
 */
public interface Effects {
  /** Answered by {@code Fleet.created} or {@code Fleet.createFailed}. */
  void createMachine(String name, Pool pool, String tenant);

  /** Answered by {@code Fleet.deleted} or {@code Fleet.deleteFailed}. */
  void deleteMachine(String name);

  /** Answered by {@code Fleet.listed}, or not at all. */
  void listMachines(long askedAt);

  /** Answered by {@code Fleet.vanished} if the cloud has no such machine, or not at all. */
  void lookUpMachine(String name);

  /**
   * Asks a node for a heartbeat. If the order leaves, an echo with this time is sent the way a
   * heartbeat comes.
   */
  void probe(String node, long at);

  /** Answered by {@code Scheduler.assignmentSent} if it left. An unheeded one is repeated. */
  void assign(String node, Assignment assignment);

  /** All the effects of one decision have been asked for, so those that go together can leave. */
  default void flush() {}

  /** Looks up a command's largest inputs. Answered by {@code Scheduler.surveyed}, or not at all. */
  void survey(Task task);

  /** Takes the copy of an attempt's stored result that its own node sent with the outcome. */
  default void remember(String attemptKey, byte[] result) {}

  /** Answered by {@code Scheduler.resultChecked} with the same id, however long the store takes. */
  void checkResult(String commandId, String attemptKey);

  /**
   * Answered by {@code Scheduler.published} or {@code Scheduler.publishRefused}, however long the
   * store takes.
   */
  void publish(CommandRecord command);

  /** Answered by {@code Scheduler.reported}. */
  void report(CommandRecord command);
}
