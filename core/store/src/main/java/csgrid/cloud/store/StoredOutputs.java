package csgrid.cloud.store;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.Refusal;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a node has stored of an ended command's working folder, and what it could not. */
public final class StoredOutputs {
  private final ChangeSet changes;
  private final List<Refusal> lost;
  private final Supplier<Stream<TreePath>> left;

  StoredOutputs(ChangeSet changes, List<Refusal> lost, Supplier<Stream<TreePath>> left) {
    this.changes = changes;
    this.lost = lost;
    this.left = left;
  }

  public ChangeSet changes() {
    return changes;
  }

  /** The refusals that cost the user data, which a FIFO or a link out of the sandbox does not. */
  public List<Refusal> lost() {
    return lost;
  }

  /** The folder's paths, changed or not. Those that the filter did not cover may be left out. */
  public Stream<TreePath> left() {
    return left.get();
  }
}
