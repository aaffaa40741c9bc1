package csgrid.cloud.server.sga;

import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.server.api.files.SnapshotTime;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where one submission's files are, and which SGAs may run it. Ask for a path before each use,
 * since links and grants change.
 */
public interface Sender extends Sources {
  /** The account that runs the server, whose files are on its disk. */
  Sender OWNER =
      new Sender() {
        @Override
        public Optional<String> refusal(String sgaName) {
          return Optional.empty();
        }

        @Override
        public boolean isAdministrator() {
          return true;
        }

        @Override
        public Path open(String path) {
          return Path.of(path);
        }
      };

  /** Why this SGA may not take the submission's commands. */
  Optional<String> refusal(String sgaName);

  /** When a remote client began its latest snapshot. Empty if the server takes the snapshot. */
  default Optional<SnapshotTime> sentAt() {
    return Optional.empty();
  }

  /** Whether the sender may use every rule, even one that holds secrets and does not name them. */
  default boolean isAdministrator() {
    return false;
  }
}
