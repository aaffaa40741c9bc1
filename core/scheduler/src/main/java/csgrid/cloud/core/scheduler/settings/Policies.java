package csgrid.cloud.core.scheduler.settings;

import csgrid.cloud.core.policy.Policy;
import csgrid.cloud.core.policy.predictive.GraphPolicy;
import csgrid.cloud.core.policy.predictive.PredictivePolicy;
import csgrid.cloud.core.policy.simple.AutoElasticPolicy;
import csgrid.cloud.core.policy.simple.CompssPolicy;
import csgrid.cloud.core.policy.simple.DissertationPolicy;
import csgrid.cloud.core.policy.simple.EagerPolicy;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Supplier;

/** The scaling policies by name, and their settings. */
public final class Policies {
  /** The values of {@code sga_policy}. */
  public enum Name {
    PREDICTIVE,
    EAGER,
    DISSERTATION,
    COMPSS,
    AUTOELASTIC
  }

  public static final Setting<Name> POLICY =
      Setting.of(
              "sga_policy",
              ValueType.oneOf(Name.class),
              "the rule for starting and releasing machines")
          .withDefault("predictive");
  public static final Setting<Double> DIAL =
      Setting.of(
              "sga_policy_dial",
              new ValueType<>(
                  "cheap, balanced, fast, or a number from 0 (cheap) to 1 (fast)",
                  0.5,
                  Policies::parseDial),
              "how much the predictive policy pays to shorten waits")
          .withDefault("balanced");
  public static final Setting<Double> FACTOR =
      Setting.of(
              "sga_policy_factor",
              ValueType.decimal(0, 100),
              "the machines that the dissertation policy starts for each one that it lacks")
          .withDefault("1");
  public static final Setting<Double> THRESHOLD =
      Setting.of(
              "sga_policy_threshold",
              ValueType.decimal(0, 1000),
              "the boot times of work for each machine at which the compss policy adds one")
          .withDefault("1");

  private Policies() {}

  /** Each pool gets a policy of its own. */
  public static Supplier<Policy> read(Settings settings) {
    double dial = settings.get(DIAL);
    double factor = aboveZero(settings, FACTOR);
    double threshold = aboveZero(settings, THRESHOLD);
    switch (settings.get(POLICY)) {
      case EAGER:
        return EagerPolicy::new;
      case DISSERTATION:
        return () -> new DissertationPolicy(factor);
      case COMPSS:
        return () -> new CompssPolicy(threshold);
      case AUTOELASTIC:
        return AutoElasticPolicy::new;
      default:
        return () -> new GraphPolicy(dial, new PredictivePolicy(dial));
    }
  }

  private static double aboveZero(Settings settings, Setting<Double> setting) {
    double value = settings.get(setting);
    if (value < 0.01) {
      settings.reject(setting, "must be at least 0.01. Set it to " + setting.description());
    }
    return value;
  }

  private static double parseDial(String text) {
    int notch = Arrays.asList("cheap", "balanced", "fast").indexOf(text.toLowerCase(Locale.ROOT));
    double dial = notch >= 0 ? notch / 2.0 : new BigDecimal(text).doubleValue();
    if (dial < 0 || dial > 1) {
      throw new IllegalArgumentException();
    }
    return dial;
  }
}
