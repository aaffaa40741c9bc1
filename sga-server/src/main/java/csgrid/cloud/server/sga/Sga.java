package csgrid.cloud.server.sga;

import csgrid.cloud.core.daemon.OpenBackend;
import csgrid.cloud.core.graph.Estimate;
import csgrid.cloud.core.needs.Software;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.collection.CollectionRules;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * Something that runs the server's commands: one of our back ends, a plugin with only CSGrid's
 * contract, or a daemon. Each run of a command is a task with an id of its own. It is thread-safe.
 */
public interface Sga extends AutoCloseable {
  /** Hears of tasks, on the SGA's own threads. It does not block. */
  interface Listener {
    /** The result can be read. After a restart this may be repeated until it is released. */
    void ended(String taskId);

    /** A task whose {@link SubmitAnswer} was uncertain has not run, and will not. */
    void neverAccepted(String taskId);

    /** The SGA can do no more work in this process. */
    void halted(String reason);
  }

  /** Known before it starts. */
  SgaIdentity identity();

  /** Connects, so that {@link #opened} can be used before the start. It may be repeated. */
  default void open() throws IOException {}

  /**
   * Takes up earlier work. On return {@link #progress} knows every task that it has or may have.
   */
  void start(Listener listener) throws IOException;

  /** Where a project's snapshot must go. Empty if commands work in the project itself. */
  Optional<FileStore> store();

  /** Why it would not take such a command now. It is asked before any file is sent. */
  Optional<String> refusal(Demands demands);

  /** False if no wait would end its {@link #refusal} of such a command. */
  default boolean couldEverTake(Demands demands) {
    return true;
  }

  /** Stores what the parameters bring, such as an image. It may take minutes. */
  default Software software(Demands demands, Sources sources) throws IOException {
    return Software.none();
  }

  /** Tells of a graph's tasks, parents first. It is only advice, and a restart forgets it. */
  default void expect(List<PlannedTask> tasks) {}

  /** These expected tasks will not come. */
  default void forget(List<String> taskIds) {}

  /** What some tasks would take, if it can tell. */
  default Optional<Estimate> estimate(List<PlannedTask> tasks) throws IOException {
    return Optional.empty();
  }

  /** How long its store keeps a tree that nothing pins. */
  default Duration storageRetention() {
    return CollectionRules.read(new Settings(new Properties())).retention();
  }

  /** Takes tasks in order until it refuses one. Those taken are durable on return. */
  SubmitAnswer submit(List<Task> tasks, Demands demands);

  /** Terminates tasks in the order given, and returns those that were not already ending. */
  List<String> cancel(List<String> taskIds) throws IOException;

  /** Empty for a task that it does not know. It makes no network call. */
  Optional<Progress> progress(String taskId) throws IOException;

  /**
   * Some of what an attempt has printed, at least until the task is released. No bytes means that
   * no more are known.
   *
   * @param attempt counted from 1 within the task
   */
  byte[] log(String taskId, int attempt, LogRequest.Output stream, long offset) throws IOException;

  /** A task's attempts so far, if it can tell. It makes no network call. */
  default List<AttemptInfo> history(String taskId) throws IOException {
    return List.of();
  }

  /** The attempts whose checkpoints a task could have used or saved, newest first. */
  default List<String> checkpointedAttempts(String taskId) throws IOException {
    return List.of();
  }

  /** What a task's latest whole checkpoint has changed in its copy of the project. */
  default Optional<Changes> checkpoint(String taskId) throws IOException {
    return Optional.empty();
  }

  /** How an ended task ended. It is kept until the task is released, and for a while after. */
  TaskResult result(String taskId) throws IOException;

  /** The server has all that it needs of these ended tasks. It may be repeated. */
  void release(List<String> taskIds);

  /** Its machines' commands are task ids. Trouble goes in the answer's {@code problem}. */
  SgaInfo describe();

  /**
   * Its report of use and cost, as the status page's route gives it.
   *
   * @throws IllegalArgumentException for a wrong query
   */
  String report(Map<String, String> query) throws IOException;

  /** Empty for one that is reached through CSGrid's contract. */
  default Optional<OpenBackend> opened() {
    return Optional.empty();
  }

  /** The text of its status page's {@code timeline} or {@code metrics}. */
  default String page(String route, Map<String, String> query) throws IOException {
    throw new IOException("The SGA " + identity().name() + " has no status page");
  }

  /** Releases idle machines. Open tasks carry on, for the next start to take up. */
  @Override
  void close();
}
