package csgrid.cloud.server.api.files;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files that a remote client has sent for one submission.
 *
 * @param trees each one's hash, by the path that the submission names
 * @param begun when the project's snapshot began. Null only adds paths to an upload
 */
public record Upload(Map<String, String> trees, @Nullable SnapshotTime begun) {
  public Upload {
    trees = Map.copyOf(requireNonNull(trees, "trees is missing"));
  }
}
