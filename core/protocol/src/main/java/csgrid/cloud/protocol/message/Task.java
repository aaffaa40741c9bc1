package csgrid.cloud.protocol.message;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.store.log.Snapshot;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * What a command needs in order to run on any machine. A command of our own server states its
 * words, environment and project. One from CSGrid is a shell line, with folders that the host has
 * filled below one root.
 */
@Value.Immutable
@JsonDeserialize(as = ImmutableTask.class)
public interface Task {
  String commandId();

  /** The program and its arguments, which no shell reads. Empty if it has a line or steps. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  List<String> argv();

  /** Variables beyond those that the node sets. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  Map<String, String> environment();

  /** Absent for a command from CSGrid. */
  @Nullable ProjectFiles project();

  /** CSGrid's shell line. */
  @Value.Default
  default String commandLine() {
    return "";
  }

  /** The absolute folder, with no trailing slash, at which CSGrid's line sees the store's root. */
  @Value.Default
  default String rootFolder() {
    return "";
  }

  /** The working folder, as the store and the command's result name it. */
  @Value.Default
  default TreePath sandbox() {
    return TreePath.of("project");
  }

  /** CSGrid's program folder. It may lie inside the sandbox, or be the sandbox. */
  @Value.Default
  default TreePath program() {
    return sandbox();
  }

  /** Where the result has the logs: inside CSGrid's sandbox, but outside a project. */
  @Value.Default
  default TreePath outputFolder() {
    return TreePath.of("logs");
  }

  /** CSGrid's sandbox and program as they were at submission. */
  @Value.Default
  default Snapshot snapshot() {
    return Snapshot.empty();
  }

  /** Present where CSGrid leaves the copying to the SGA. */
  @Nullable FileMaps fileMaps();

  /** Absent to use the machine's own system. */
  @Nullable Image image();

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  List<Mount> mounts();

  /** Further variables, which outrank {@link #environment}. */
  @Nullable SealedSecrets secrets();

  /** Whether the command asks for the machine's network. */
  @Value.Default
  @JsonInclude(JsonInclude.Include.NON_DEFAULT)
  default boolean network() {
    return false;
  }

  /** If present, only the changes that these cover come back. If empty, only the logs do. */
  @Nullable List<Output> outputs();

  @Nullable Checkpoints checkpoints();

  /**
   * Programs that run in turn in the place of {@link #argv}, until one fails. They share only the
   * project and the logs.
   */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  List<Step> steps();

  /** Files and folders of the project that also show, writable, at "/" followed by their path. */
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  List<TreePath> boundPaths();

  /** The hashes of its images and mounts, which many commands share and a node unpacks once. */
  default Set<String> sharedTrees() {
    Set<String> trees = new LinkedHashSet<>();
    Optional.ofNullable(image()).map(Image::tree).ifPresent(trees::add);
    steps()
        .forEach(step -> Optional.ofNullable(step.image()).map(Image::tree).ifPresent(trees::add));
    mounts().forEach(mount -> Optional.ofNullable(mount.tree()).ifPresent(trees::add));
    return trees;
  }

  /** The hashes of all the trees that it needs from the store. */
  default Set<String> trees() {
    Set<String> trees = new LinkedHashSet<>(sharedTrees());
    Optional.ofNullable(project()).map(ProjectFiles::tree).ifPresent(trees::add);
    Optional.ofNullable(fileMaps()).map(FileMaps::tree).ifPresent(trees::add);
    return trees;
  }

  /** The {@link Capability} names that its node must have declared. */
  default Set<String> requiredCapabilities() {
    Map<String, Boolean> uses = new TreeMap<>();
    uses.put(Capability.PROJECTS, project() != null);
    uses.put(
        Capability.IMAGES,
        image() != null || steps().stream().anyMatch(step -> step.image() != null));
    uses.put(Capability.MOUNTS, !mounts().isEmpty());
    uses.put(Capability.SECRETS, secrets() != null);
    uses.put(Capability.NETWORK, network());
    uses.put(Capability.OUTPUTS, outputs() != null);
    uses.put(Capability.CHECKPOINTS, checkpoints() != null);
    uses.put(Capability.STEPS, !steps().isEmpty() || !boundPaths().isEmpty());
    uses.values().removeIf(used -> !used);
    return Collections.unmodifiableSet(uses.keySet());
  }
}
