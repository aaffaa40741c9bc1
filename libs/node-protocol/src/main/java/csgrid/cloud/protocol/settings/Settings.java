package csgrid.cloud.protocol.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Reads settings and gathers their problems, so that a user hears of all of them at once. A bad
 * setting reads as a placeholder: read everything, then call {@link #check} before using any value.
 */
public final class Settings {
  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, String> problems = new TreeMap<>();

  public Settings(Properties properties) {
    properties
        .stringPropertyNames()
        .forEach(key -> texts.put(key, properties.getProperty(key).trim()));
    // A host that builds its Properties in code may put numbers in.
    properties.forEach((key, value) -> texts.put(key.toString(), value.toString().trim()));
    texts.values().removeIf(String::isEmpty);
  }

  /** The value or the default. With neither, the setting is reported as missing. */
  public <T> T get(Setting<T> setting) {
    Optional<T> value = find(setting);
    if (!value.isPresent()) {
      reject(setting, "missing. Set it to " + setting.description());
    }
    return value.orElse(setting.type().placeholder());
  }

  /** The value or the default of a setting that may be left out. */
  public <T> Optional<T> find(Setting<T> setting) {
    String text = texts.getOrDefault(setting.key(), setting.defaultText());
    if (text == null) {
      return Optional.empty();
    }
    ValueType<T> type = setting.type();
    try {
      return Optional.of(type.parse(text));
    } catch (IllegalArgumentException e) {
      reject(
          setting,
          type.equals(ValueType.SECRET)
              ? String.valueOf(e.getMessage())
              : "\""
                  + text
                  + "\" is not "
                  + type.expected()
                  + ". Set it to "
                  + setting.description());
      return Optional.of(type.placeholder());
    }
  }

  /** The setting as it was written, if it was. */
  public Optional<String> text(Setting<?> setting) {
    return Optional.ofNullable(texts.get(setting.key()));
  }

  /** From now on a setting that was left out reads as another one does. */
  public void fallBack(Setting<?> setting, Setting<?> general) {
    text(general).ifPresent(text -> texts.putIfAbsent(setting.key(), text));
  }

  /** The keys that were set and begin with this, in order. */
  public List<String> keysUnder(String prefix) {
    return texts.keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .sorted()
        .collect(Collectors.toList());
  }

  /** Records a problem that the setting's type cannot see. A key keeps its first problem. */
  public void reject(Setting<?> setting, String problem) {
    problems.putIfAbsent(setting.key(), problem);
  }

  public void check() throws SettingsException {
    if (!problems.isEmpty()) {
      throw new SettingsException(problems);
    }
  }
}
