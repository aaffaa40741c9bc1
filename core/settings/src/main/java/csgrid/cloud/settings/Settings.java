package csgrid.cloud.settings;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads settings and gathers their problems, so that a user hears of all of them at once. A bad
 * setting reads as a placeholder: read everything, then call {@link #check} before using any value.
 */
public final class Settings {
  private static final Pattern TRAILING_COMMENT = Pattern.compile("\\s[#;]");

  private static final String BLANK = "[\\x00-\\x20\\h\\u200B\\uFEFF]";

  /** Only a run's first blank is tried, or a long run would take time by its square. */
  private static final Pattern MARGINS =
      Pattern.compile("^" + BLANK + "++|(?<!" + BLANK + ")" + BLANK + "++\\z");

  private static final Pattern KEY_MARGINS = Pattern.compile("^[^!-~]+(?=[a-zA-Z]+_)|" + MARGINS);
  private static final Pattern QUOTED =
      Pattern.compile("\"[^\"]*\"|'[^']*'|\u201C[^\u201D]*\u201D|\u2018[^\u2019]*\u2019");

  /** A name or path that its host garbled would lead to another journal, so it stops the start. */
  private static final Pattern GARBLED = Pattern.compile("[\\xC2-\\xEF][\\x80-\\xBF]|\\uFFFD");

  private final KnownKeys known;
  private final Map<String, String> given = new HashMap<>();
  private final Map<String, String> texts;
  private final Map<String, Setting<?>> consulted = new ConcurrentHashMap<>();
  private final Map<String, String> problems = new TreeMap<>();
  private boolean strict;

  /** Looks past margins, one pair of quotes round a value, and the letter case of our keys. */
  public Settings(Properties properties) {
    this(written(properties), KnownKeys.SETTINGS);
  }

  private Settings(Map<String, String> written, KnownKeys known) {
    this.known = known;
    new TreeMap<>(written)
        .forEach(
            (typed, value) -> {
              String key = known.canonical(KEY_MARGINS.matcher(typed).replaceAll(""));
              if (given.put(key, unquoted(value)) != null) {
                problems.put(key, "is given twice. Keep one of them");
              }
            });
    texts = new HashMap<>(given);
    texts.values().removeIf(String::isEmpty);
  }

  /**
   * A command's parameters. {@link #check} refuses one that begins as these keys do and is none of
   * them. The rest are the host's.
   */
  public static Settings ofParameters(Map<String, String> parameters, Collection<String> keys) {
    return new Settings(parameters, new KnownKeys(keys)).strict();
  }

  /**
   * Has {@link #check} refuse mistyped keys. It is for what a person wrote, since a program may
   * pass on keys that this release does not know.
   */
  public Settings strict() {
    strict = true;
    return this;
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
    consulted.put(setting.key(), setting);
    String text = texts.getOrDefault(setting.key(), setting.defaultText());
    if (text == null) {
      return Optional.empty();
    }
    ValueType<T> type = setting.type();
    if (GARBLED.matcher(text).find()) {
      reject(
          setting,
          "has a letter that the host misread. In the settings file, write each letter outside"
              + " ASCII as an escape, such as \\u00e3");
    }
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
                  + (TRAILING_COMMENT.matcher(text).find()
                      ? ". A comment needs a line of its own"
                      : "")
                  + ". Set it to "
                  + setting.description());
      return Optional.of(type.placeholder());
    }
  }

  /** The setting as it was written, without its quotes, if it was. */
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

  /** Every key and value as it is understood, the host's own included. */
  public Properties properties() {
    Properties properties = new Properties();
    properties.putAll(given);
    return properties;
  }

  /** The settings whose values have been asked for so far. */
  public List<Setting<?>> consulted() {
    return new ArrayList<>(new TreeMap<>(consulted).values());
  }

  /** A sentence or two on each likely mistake that does not stop a start. None shows a value. */
  public List<String> warnings() {
    return new TreeMap<>(given)
        .entrySet().stream()
            .filter(entry -> TRAILING_COMMENT.matcher(entry.getValue()).find())
            .map(
                entry ->
                    entry.getKey()
                        + " takes the rest of its line. A comment needs a line of its own.")
            .collect(Collectors.toList());
  }

  public void check() throws SettingsException {
    Map<String, String> found = new TreeMap<>(problems);
    if (strict) {
      KnownKeys keys = known.with(consulted.keySet());
      for (String key : given.keySet()) {
        if (isUnreadLine(key)) {
          found.put(
              "the settings file",
              "the host could not read it. Save it as UTF-8 with no byte-order mark");
        } else {
          keys.meantBy(key, texts.keySet())
              .ifPresent(
                  right -> found.put(key, "is not a known key. Did you mean " + right + "?"));
        }
      }
    }
    if (!found.isEmpty()) {
      throw new SettingsException(found);
    }
  }

  /** A host that cannot read a file gives keys with NULs, or a first line that is all value. */
  private boolean isUnreadLine(String key) {
    return key.indexOf('\0') >= 0
        || (key.matches("[^!-~]{0,3}") && given.getOrDefault(key, "").matches("\\w+_\\w+.*"));
  }

  private static Map<String, String> written(Properties properties) {
    Map<String, String> written = new HashMap<>();
    properties.stringPropertyNames().forEach(key -> written.put(key, properties.getProperty(key)));
    // A host that builds its Properties in code may put numbers in.
    properties.forEach((key, value) -> written.put(key.toString(), value.toString()));
    return written;
  }

  private static String unquoted(String text) {
    String value = MARGINS.matcher(text).replaceAll("");
    return QUOTED.matcher(value).matches()
        ? MARGINS.matcher(value.substring(1, value.length() - 1)).replaceAll("")
        : value;
  }
}
