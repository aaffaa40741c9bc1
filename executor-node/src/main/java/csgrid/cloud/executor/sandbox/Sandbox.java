package csgrid.cloud.executor.sandbox;

import csgrid.cloud.executor.network.Tunnel;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Assignment;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A way to show a command its files at the paths where it expects them. An attempt may keep what it
 * likes in its empty {@code scratch}.
 */
public interface Sandbox {
  /** Reserves a place for an attempt at a command from CSGrid. */
  Place reserve(Assignment assignment, CsgridPaths paths, Path scratch)
      throws IOException, InterruptedException;

  /** Reserves a place for an attempt that works in a copy of the user's {@code project}. */
  Place reserveProject(Assignment assignment, Path project, Path scratch) throws IOException;

  /** The names of those that only some sandboxes have. */
  Set<String> capabilities();

  /** Where one attempt's files lie on this machine. */
  interface Place {
    Path scratch();

    /** Where the working folder is to be fetched, and where changes are found afterwards. */
    default Path sandboxFolder() {
      return scratch().resolve("sandbox");
    }

    /** Where CSGrid's program is to be fetched, if it lies outside the working folder. */
    default Path programFolder() {
      return scratch().resolve("program");
    }

    /** Where the command's temporary files lie. */
    default Path temporaryFolder() {
      return scratch().resolve("tmp");
    }

    /** The working folder as the command sees it. */
    default Path visibleFolder() {
      return sandboxFolder();
    }

    /** Says where the tree of an image or a mount lies unpacked. It is never written to. */
    default void show(String tree, Path unpacked) {}

    /** Whether {@link #layOver} is worth unpacking a snapshot for. */
    default boolean canLayOver() {
      return false;
    }

    /**
     * Makes the empty {@link #sandboxFolder} an overlay's upper folder over an unpacked snapshot.
     * Returns false, and does nothing, where the snapshot must be copied there.
     */
    default boolean layOver(Path snapshot) throws IOException {
      return false;
    }

    /**
     * After the command's end, turns an upper folder into plain files. The result is the snapshot,
     * less the returned paths with all below them, plus what the folder holds.
     */
    default Set<TreePath> removedPaths() throws IOException {
      return Set.of();
    }

    /** A network for a member of a gang, or null if it is to have the machine's. */
    default @Nullable Tunnel openTunnel(InetAddress machineAddress) {
      return null;
    }

    /**
     * Makes the fetched files visible, and says how to start the command.
     *
     * @param member present on a node of a command that spans several
     */
    Launch prepare(@Nullable MemberView member) throws IOException;

    /** A sentence for the result if this command was kept in less than it should be. */
    default String notice() {
      return "";
    }

    /** Throws if the files are no longer this attempt's alone. */
    default void checkStillOurs() throws IOException {}

    /** Removes whatever lies outside the scratch folder. */
    default void release() throws IOException {}
  }
}
