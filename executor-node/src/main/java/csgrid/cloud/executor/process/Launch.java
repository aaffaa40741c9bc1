package csgrid.cloud.executor.process;

import csgrid.cloud.protocol.message.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** How a sandbox starts one attempt's steps. One thread, which serves no other, calls these. */
public interface Launch {
  /** Whether the command's files have been given to another user. Any thread may ask. */
  boolean changesUser();

  /** What the command may add to these folders, in bytes. {@link Long#MAX_VALUE} is no limit. */
  record DiskLimit(long bytes, List<Path> folders) {
    boolean isStated() {
      return bytes < Long.MAX_VALUE;
    }
  }

  DiskLimit diskLimit();

  /** Builds the step's view. No process of the attempt is alive. */
  Start prepare(Job job, Step step) throws IOException;

  /** Follows the end of the step's last process. */
  default void stepEnded() throws IOException {}

  /** Follows the last step, or a failure. */
  default void ended() {}
}
