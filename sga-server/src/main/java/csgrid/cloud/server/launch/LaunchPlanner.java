package csgrid.cloud.server.launch;

import csgrid.cloud.server.graph.CannotStartException;
import csgrid.cloud.server.graph.Reuse;
import csgrid.cloud.server.graph.Supplies;
import csgrid.cloud.server.graph.Views;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.state.Launch;
import csgrid.cloud.server.state.PlacedTree;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out for a ready command which tree it starts on, and whether it need run at all. */
public final class LaunchPlanner {
  private static final Logger LOG = LoggerFactory.getLogger(LaunchPlanner.class);

  private final Views views;
  private final Reuse reuse;

  /** What is to become of a ready command. With a fault or no view, it cannot start now. */
  record Step(
      StoredCommand command,
      Views.@Nullable View view,
      Reuse.@Nullable Match match,
      @Nullable IOException fault) {}

  public LaunchPlanner(Views views, Reuse reuse) {
    this.views = views;
    this.reuse = reuse;
  }

  /** Is equal for commands that can be offered to the SGAs together. */
  Object kindOf(StoredSubmission submission, StoredCommand command) throws IOException {
    return List.of(
        Supplies.kindOf(command),
        command.refusedBy().keySet(),
        views.needsStore(submission, command));
  }

  Step plan(
      StoredSubmission submission,
      StoredCommand ready,
      Sga sga,
      Map<Object, String> shared,
      long now) {
    if (ready.spec().document() != null || sga.store().isEmpty()) {
      return new Step(ready, new Views.View(Launch.PLAIN, List.of()), null, null);
    }
    try {
      StoredCommand command =
          views.followsWorkInPlace(submission, ready) ? ready.inGeneration(now) : ready;
      Views.View view = views.compose(submission, command, sga, shared).orElse(null);
      PlacedTree tree = view == null ? null : view.launch().view();
      boolean mayReuse = submission.request().mode().reuse() && !command.run().mustRun();
      Reuse.Match match =
          tree != null && mayReuse ? reuse.find(submission, command, tree, sga).orElse(null) : null;
      return new Step(command, view, match, null);
    } catch (IOException e) {
      return new Step(ready, null, null, e);
    } catch (RuntimeException e) {
      // It would happen again at every start, so it must not stop the server.
      LOG.error("The inputs of command {} could not be put together", ready.id(), e);
      return new Step(ready, null, null, new CannotStartException("The server failed: " + e, true));
    }
  }
}
