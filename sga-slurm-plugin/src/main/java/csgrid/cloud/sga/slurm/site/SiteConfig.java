package csgrid.cloud.sga.slurm.site;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the SGA must respect of a site's {@code scontrol show config}. */
public final class SiteConfig {
  /** Where the site sets no limit: more than one thread can call. */
  private static final int UNLIMITED = 10_000;

  /** The jobs' own calls count against the same account. */
  private static final double OUR_SHARE = 0.75;

  public final boolean preempts;
  public final Duration killWait;
  public final double burstOfCalls;
  public final double callsPerSecond;

  public SiteConfig(String config) {
    preempts = value(config, "PreemptType").matches("preempt/(?!none).*");
    killWait = Duration.ofSeconds(number(config, "KillWait", 30));
    String parameters = value(config, "SlurmctldParameters");
    boolean limited = parameters.contains("rl_enable");
    burstOfCalls =
        limited ? Math.max(1, OUR_SHARE * number(parameters, "rl_bucket_size", 30)) : UNLIMITED;
    callsPerSecond =
        limited
            ? OUR_SHARE
                * number(parameters, "rl_refill_rate", 2)
                / number(parameters, "rl_refill_period", 1)
            : UNLIMITED;
  }

  private static String value(String config, String name) {
    Matcher line = Pattern.compile("(?m)^" + name + "\\s*= *(.*)").matcher(config);
    return line.find() ? line.group(1).trim() : "";
  }

  private static int number(String text, String name, int slurmsDefault) {
    Matcher pair = Pattern.compile(name + " *= *([1-9]\\d{0,8})").matcher(text);
    return pair.find() ? Integer.parseInt(pair.group(1)) : slurmsDefault;
  }
}
