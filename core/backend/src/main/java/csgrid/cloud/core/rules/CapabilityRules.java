package csgrid.cloud.core.rules;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.Task;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A back end refuses by name what it cannot give, and never runs a command without it. */
public final class CapabilityRules {
  private CapabilityRules() {}

  /** What a node must have declared in order to run the task with these needs. */
  public static Set<String> required(Task task, Needs needs) {
    Set<String> required = new TreeSet<>(task.requiredCapabilities());
    if (needs.resources().counted().values().stream().anyMatch(count -> count > 0)) {
      required.add(Capability.RESOURCES);
    }
    if (needs.spansNodes()) {
      required.add(Capability.GANGS);
    }
    return required;
  }

  /** Why a back end with these capabilities cannot take the task. */
  public static Optional<String> refusal(Task task, Set<String> offered) {
    return refusal(task.requiredCapabilities(), offered);
  }

  public static Optional<String> refusal(Set<String> required, Set<String> offered) {
    Set<String> missing = new TreeSet<>(required);
    missing.removeAll(offered);
    return missing.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "This SGA lacks the capability "
                + String.join(", ", missing)
                + ", which the command needs. Leave that need out, or use another SGA");
  }
}
