package csgrid.cloud.store.result;

import csgrid.cloud.files.TreePath;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.immutables.value.Value;

/** A command's changes, as a server has them once it has fetched them to its own disk. */
@Value.Immutable
public interface ReturnedFiles {
  /** A folder that mirrors the project, and holds at least what is new or has changed. */
  Path changed();

  /** A folder that the snapshot has keeps its mode, unless it is named here. */
  Map<TreePath, Integer> folderModes();

  /** Relative to the project. A folder stands for all that it held. */
  List<TreePath> removed();

  List<Refusal> refused();

  /** A folder of logs. */
  Path logs();
}
