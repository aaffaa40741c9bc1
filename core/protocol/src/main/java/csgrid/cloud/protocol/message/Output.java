package csgrid.cloud.protocol.message;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPattern;
import org.immutables.value.Value;

/** Something that a command says it writes: a file, a folder with all it holds, or a pattern. */
@Value.Immutable
@JsonDeserialize(as = ImmutableOutput.class)
public interface Output {
  /** The text of a {@link PathPattern}, below the working folder. */
  String path();

  /** Whether the command succeeds even if nothing matches. */
  @Value.Default
  default boolean optional() {
    return false;
  }

  /** Whether only later commands read it, so that it can be freed once they have. */
  @Value.Default
  default boolean temporary() {
    return false;
  }

  static Output of(String path) {
    return ImmutableOutput.builder().path(path).build();
  }

  default PathPattern pattern() {
    return PathPattern.of(path());
  }

  default boolean hasWildcards() {
    return pattern().hasWildcards();
  }

  /** Whether a path below the working folder is this output, or lies in it. */
  default boolean covers(TreePath file) {
    return pattern().covers(file);
  }

  /** Whether something in this folder could be covered, or the folder itself is. */
  default boolean reaches(TreePath folder) {
    return pattern().reaches(folder);
  }
}
