package csgrid.cloud.core.policy;

import csgrid.cloud.protocol.settings.Setting;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.ValueType;
import java.util.function.Supplier;

/** The scaling policies by name, and their settings. */
public final class Policies {
  /** The values of {@code sga_policy}. */
  public enum Name {
    EAGER
  }

  public static final Setting<Name> POLICY =
      Setting.of(
              "sga_policy",
              ValueType.oneOf(Name.class),
              "the rule for starting and releasing machines")
          .withDefault("eager");

  private Policies() {}

  /** Each pool gets a policy of its own. */
  public static Supplier<Policy> read(Settings settings) {
    settings.get(POLICY);
    return EagerPolicy::new;
  }
}
