package csgrid.cloud.executor.sandbox.plain;

import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.process.Launch;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.executor.process.Start;
import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.view.ShellVariables;
import java.util.List;
import java.util.Map;

/** Starts a command with no sandbox, as the executor's user. */
record PlainLaunch(Sandbox.Place place, int cores, Launch.DiskLimit diskLimit) implements Launch {
  private static final List<String> WATCH = Programs.script(PlainLaunch.class, "plain.sh");

  @Override
  public boolean changesUser() {
    return false;
  }

  @Override
  public Start prepare(Job job, Step step) {
    Map<String, String> environment =
        job.environment(step, CommandUser.executor().name(), place.temporaryFolder(), cores);
    ShellVariables.checkSecrets(job.secrets().keySet());
    Start start = new Start(false);
    start.run(WATCH, ShellVariables.exportable(environment));
    start.run(List.of(FileNames.textOf(place.sandboxFolder())), Map.of());
    start.run(ShellVariables.withTheRest(environment, step.argv()), Map.of());
    return start;
  }
}
