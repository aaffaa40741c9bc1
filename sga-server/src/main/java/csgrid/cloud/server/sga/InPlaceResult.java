package csgrid.cloud.server.sga;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.result.ResultFile;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The result of a task that one of our own back ends ran in the project itself. */
public record InPlaceResult(Sga sga, CommandRecord command) implements TaskResult {
  @Override
  public void saveOutput(Path folder) throws IOException {
    LogFiles.copy(sga, command.id(), command.attempts().size(), folder);
    DurableFiles.write(folder.resolve(ResultFile.NAME), ResultFile.render(command, List.of()));
  }

  @Override
  public Optional<Changes> changes() {
    return Optional.empty();
  }

  @Override
  public Optional<Stored> stored() {
    return Optional.empty();
  }

  @Override
  public Optional<CommandRecord> record() {
    return Optional.of(command);
  }
}
