package csgrid.cloud.core.needs;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.images.ImageName;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.settings.ValueType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the administrator gives the commands of one program, and to whom. */
final class ProgramRule {
  static final String PREFIX = "sga_program_";
  static final Setting<List<String>> USERS =
      Setting.of(
          "users",
          new ValueType<>(
              "a list of users, or * for all",
              Collections.emptyList(),
              text -> Arrays.asList(text.split("[,;\\s]+"))),
          "who may run the program besides administrators. By default all may, unless the rule"
              + " has a secret, a mount, a registry login, a local image or the network");
  static final ProgramRule NONE =
      new ProgramRule(Needs.none(), ImmutableSoftwareRequest.builder().build(), null);

  private static final String EVERYONE = "*";

  final Needs needs;
  final SoftwareRequest software;

  /** Null if the administrator has named none. */
  private final @Nullable List<String> users;

  ProgramRule(Needs needs, SoftwareRequest software, @Nullable List<String> users) {
    this.needs = needs;
    this.software = software;
    this.users = users;
  }

  static String prefixOf(String program) {
    return PREFIX + program + "_";
  }

  /** Throws unless this rule is meant for the user. */
  void admit(Requester requester, String program, SoftwareSettings allowed)
      throws SettingsException {
    boolean meant =
        users == null ? !isPrivate(allowed) : users.contains(EVERYONE) || requester.isAmong(users);
    if (!meant && !requester.isAdministrator()) {
      throw new SettingsException(
          USERS.under(prefixOf(program)),
          "the rule for "
              + program
              + " is not open to "
              + requester
              + ". Ask the administrator to add you to this setting, or give the command another"
              + " program's name");
    }
  }

  /** Whether it gives something that a user could not have asked for. */
  private boolean isPrivate(SoftwareSettings allowed) {
    return !software.secrets().isEmpty()
        || !software.mounts().isEmpty()
        || software.registryLogin().isPresent()
        || software.image().flatMap(ImageName::path).isPresent()
        || (software.network().orElse(false) && !allowed.networkOnRequest);
  }
}
