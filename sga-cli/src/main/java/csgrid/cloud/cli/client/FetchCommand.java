package csgrid.cloud.cli.client;

import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "fetch",
    description = "Write the files that are still owed to the project, or a checkpoint.",
    sortOptions = false,
    footer = {
      "",
      "With no option it tries the project again, and replaces nothing that has changed.",
      "For a command that still runs, --into writes its latest checkpoint.",
      "",
      "Examples:",
      "  sga fetch CBJ6 --into ../theirs",
      "  sga fetch CBJ6 --force",
      "",
      "Exits with 0, or 125 if a path could still not be written. It names each one."
    })
public final class FetchCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "ID", description = "The commands or sweeps.")
  List<String> ids = new ArrayList<>();

  @Option(
      names = "--into",
      paramLabel = "DIR",
      description =
          "Write the command's versions here, and leave the project alone. Several commands get a"
              + " folder each.")
  @Nullable Path into;

  @Option(
      names = "--force",
      description = "Replace what has changed meanwhile. The replaced files are kept aside.")
  boolean force;

  @Mixin FolderOption dir = new FolderOption();
  @Mixin JsonOption json = new JsonOption();

  @Override
  public Integer call() throws IOException, InterruptedException, ServiceException {
    // The canonical form follows a link before a "..", as the system does.
    String folder = into == null ? null : into.toFile().getCanonicalPath();
    Affected affected = dir.connect().fetch(new FetchRequest(Selection.of(ids), folder, force));
    String notDone =
        affected.problems().isEmpty() ? "has nothing more to fetch" : "was not fetched";
    return new AffectedText("fetched", notDone, "There is nothing to fetch").print(affected, json);
  }
}
