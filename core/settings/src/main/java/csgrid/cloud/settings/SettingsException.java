package csgrid.cloud.settings;

import java.util.Collections;
import java.util.Map;

/** Everything that is wrong with a set of settings, a line for each key. */
public final class SettingsException extends Exception {
  private static final long serialVersionUID = 1L;

  /** One problem, which begins in lower case and has no full stop. */
  public SettingsException(Setting<?> setting, String problem) {
    this(Collections.singletonMap(setting.key(), problem));
  }

  SettingsException(Map<String, String> problems) {
    super(describe(problems));
  }

  private static String describe(Map<String, String> problems) {
    StringBuilder text =
        new StringBuilder(
            problems.size() == 1
                ? "1 setting needs attention:"
                : problems.size() + " settings need attention:");
    problems.forEach(
        (key, problem) ->
            text.append("\n  ")
                .append(key)
                .append(": ")
                .append(problem)
                .append(problem.endsWith("?") ? "" : "."));
    return text.toString();
  }
}
