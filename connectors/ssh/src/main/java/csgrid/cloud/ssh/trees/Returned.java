package csgrid.cloud.ssh.trees;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.store.result.Refusal;
import java.util.List;
import java.util.Map;
import org.immutables.value.Value;

/** What changed on a machine, by paths below the folder that holds its trees. */
@Value.Immutable
@JsonDeserialize(as = ImmutableReturned.class)
public interface Returned {
  Outcome outcome();

  /** Parents first. */
  List<TreePath> folders();

  Map<String, Integer> folderModes();

  List<TreePath> files();

  /** For the files whose time is known better than to the second, which is all that tar tells. */
  Map<String, Long> modifiedMillis();

  /** Each link's path, and its target. */
  Map<String, String> links();

  List<TreePath> removed();

  List<Refusal> refused();
}
