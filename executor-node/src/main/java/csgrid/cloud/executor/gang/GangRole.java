package csgrid.cloud.executor.gang;

import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.Membership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An attempt's part in its command. The defaults are those of a command on one node. The attempt's
 * own thread opens and closes it; any thread may call the rest.
 */
public interface GangRole {
  static GangRole of(Assignment assignment, GangHost site, Path scratch) {
    Membership membership = assignment.membership();
    if (membership == null) {
      return new GangRole() {};
    }
    GangFolder folder = new GangFolder(scratch.resolve("gang"), site.node(), membership.rank());
    return membership.rank() == 0
        ? new Leader(assignment, site, folder)
        : new Follower(membership.rank(), site, folder);
  }

  /** Sets the part up. {@code told} hears when {@link #knowsItsNetwork} may have changed. */
  default void open(Sandbox.Place place, Runnable told) throws IOException {}

  /** False until the first node has said whether the gang has a network of its own. */
  default boolean knowsItsNetwork() {
    return true;
  }

  /** What to run in place of the plain job. */
  default Job job(Job plain) throws IOException {
    return plain;
  }

  /** What the sandbox must add for the part. */
  default @Nullable MemberView view() {
    return null;
  }

  /** Takes in an order's membership, unless a later one has been heard. */
  default void hear(Assignment order) {}

  /** Looks for the command's answers, and returns true if the SGA must be told. */
  default boolean poll() {
    return false;
  }

  /** How the part should end, if nothing but a lost SGA would end it. */
  default Optional<Wish> wishWithoutTheSga(Wish latest) {
    return Optional.empty();
  }

  default @Nullable String contact() {
    return null;
  }

  default List<String> consents() {
    return List.of();
  }

  /** Zero where the command line runs. */
  default int rank() {
    return 0;
  }

  /** Follows the end of the attempt's processes. Safe to repeat. */
  default void close() {}
}
