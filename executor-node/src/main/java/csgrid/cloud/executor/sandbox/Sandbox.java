package csgrid.cloud.executor.sandbox;

import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.protocol.message.Assignment;
import java.io.IOException;
import java.nio.file.Path;

/** A way to show a command its files at the paths that the host chose. */
public interface Sandbox {
  /**
   * Reserves a place for one attempt, which may keep what it likes in the empty {@code scratch}.
   */
  Place reserve(Assignment assignment, HostPaths paths, Path scratch)
      throws IOException, InterruptedException;

  /** Where one attempt's files lie on this machine. */
  interface Place {
    /** Where the sandbox's files are to be fetched, and where changes are found afterwards. */
    Path sandboxFolder();

    /** Makes the fetched files visible at the host's paths, and says how to start the command. */
    Launch prepare(Path fetchedProgram) throws IOException;

    /** The same for a node of a command that spans several. */
    default Launch prepare(Path fetchedProgram, MemberView member) throws IOException {
      throw MemberView.refusal();
    }

    /** Throws if the files are no longer this attempt's alone. */
    default void checkStillOurs() throws IOException {}

    /** Removes whatever lies outside the scratch folder. */
    default void release() throws IOException {}
  }
}
