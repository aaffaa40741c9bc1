package csgrid.cloud.mock;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sgaidl.Pair;

/** Reads the contract's arrays of pairs, noting nulls and secrets on the way. */
final class Dictionaries {
  private static final Pattern SECRET_VALUE =
      Pattern.compile(
          "(?i)(AccountKey|SharedAccessKey|SharedAccessSignature|Password)=|[?&]sig=|PRIVATE"
              + " KEY-----");
  private static final Pattern SECRET_KEY = Pattern.compile("(?i)(secret|password|passphrase)$");
  private static final Pattern REFERENCE = Pattern.compile("(file|env):.+|");

  private Dictionaries() {}

  static Map<String, String> read(Pair @Nullable [] pairs, String source, Violations violations) {
    Map<String, String> values = new LinkedHashMap<>();
    if (pairs == null) {
      violations.add(Rule.NO_NULLS, source + " is null");
      return values;
    }
    for (Pair pair : pairs) {
      if (pair == null || pair.key == null) {
        violations.add(Rule.NO_NULLS, source + " holds a null pair or key");
      } else if (pair.value == null) {
        violations.add(Rule.NO_NULLS, source + " holds a null value for " + pair.key);
      } else {
        if (looksSecret(pair)) {
          violations.add(Rule.NO_SECRETS, source + " holds a secret in " + pair.key);
        }
        values.put(pair.key, pair.value);
      }
    }
    return values;
  }

  static Pair[] toPairs(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> new Pair(entry.getKey(), entry.getValue()))
        .toArray(Pair[]::new);
  }

  private static boolean looksSecret(Pair pair) {
    return SECRET_VALUE.matcher(pair.value).find()
        || (SECRET_KEY.matcher(pair.key).find() && !REFERENCE.matcher(pair.value).matches());
  }
}
