package csgrid.cloud.executor.isolation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Ubuntu's restrictions on bubblewrap, whose own errors never name them.
 *
 * @param root the root of the machine's files
 */
record AppArmor(Path root) {
  private static final String PROFILE = "etc/apparmor.d/bwrap-userns-restrict";
  private static final String SWITCH = "proc/sys/kernel/apparmor_restrict_unprivileged_userns";

  /** The fix for a bubblewrap that does not start, if AppArmor may be the cause. */
  Optional<String> forNamespaces() {
    try {
      return Files.readString(root.resolve(SWITCH)).strip().equals("1")
          ? Optional.of(
              "AppArmor refuses namespaces to users other than root here. Start the executor as"
                  + " root, or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0")
          : Optional.empty();
    } catch (IOException noSuchSwitch) {
      return Optional.empty();
    }
  }

  /** The fix for a change of user that fails inside bubblewrap, if AppArmor may be the cause. */
  Optional<String> forChangeOfUser() {
    return Files.exists(root.resolve(PROFILE))
        ? Optional.of(
            "AppArmor's profile for bubblewrap forbids it, even to root. Before the executor"
                + " starts, run: apparmor_parser --remove /"
                + PROFILE)
        : Optional.empty();
  }
}
