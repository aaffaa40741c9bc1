package csgrid.cloud.cli.request;

import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.text.Printable;
import java.util.AbstractList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A command for each combination of some axes' values, made only when it is asked for. The last
 * axis changes fastest. With no axes there is one command.
 */
final class Sweep extends AbstractList<CommandSpec> {
  /** After a dollar sign, the braces are the shell's. */
  private static final Pattern PLACE = Pattern.compile("(?<!\\$)\\{(" + Axis.NAME + ")}");

  private static final Pattern MENTION = Pattern.compile("(\\$\\{?|\\{)(" + Axis.NAME + ")");
  private static final Pattern USUAL_VARIABLE =
      Pattern.compile("HOME|HOSTNAME|LANG|LOGNAME|PATH|PWD|RANDOM|SECONDS|SHELL|TMPDIR|UID|USER");
  private static final Pattern SHELL = Pattern.compile("(.*/)?(a|ba|da|k|mk|z|c|tc|fi)?sh");
  private static final Pattern SCRIPT_FLAG = Pattern.compile("-[a-zA-Z]*c[a-zA-Z]*");
  private static final Pattern PLAIN_VALUE = Pattern.compile("[\\p{L}\\p{N}_.,:+=@%/-]+");

  private final CommandSpec template;
  private final List<Axis> axes;
  private final int size;

  /** Checks every value now, so that a sweep is not refused when half of it has been sent. */
  Sweep(CommandSpec template, List<Axis> axes) throws Failure {
    this.template = template;
    this.axes = List.copyOf(axes);
    Set<String> names = new HashSet<>();
    long combinations = 1;
    for (Axis axis : axes) {
      for (String name : axis.names()) {
        if (!names.add(name)) {
          throw new Failure("'" + name + "' is swept twice. Give all its values at once");
        }
      }
      combinations *= axis.rows().size();
      checkSize(combinations);
      keepValuesOutOfScript(axis);
    }
    size = (int) combinations;
    checkLetterCase(names);
  }

  /** A table whose header was retyped in other letters would otherwise fill nothing in. */
  private void checkLetterCase(Set<String> names) throws Failure {
    String words =
        Stream.of(template.command(), template.inputs(), template.outputs(), template.temps())
            .flatMap(List::stream)
            .collect(Collectors.joining(" "));
    List<MatchResult> mentions = MENTION.matcher(words).results().toList();
    Set<String> unused = new HashSet<>(names);
    mentions.forEach(mention -> unused.remove(mention.group(2)));
    for (MatchResult mention : mentions) {
      String written = mention.group(2);
      for (String name : unused) {
        if (name.equalsIgnoreCase(written)
            && !names.contains(written)
            && !isScriptsOwn(mention, words)) {
          throw new Failure(
              "The command has '%s', but the sweep's variable is '%s'. Spell both alike, or give the variable another name"
                  .formatted(written, name));
        }
      }
    }
  }

  /** As $HOME is, or a variable that the script sets. */
  private static boolean isScriptsOwn(MatchResult mention, String words) {
    String name = mention.group(2);
    return mention.group(1).startsWith("$")
        && (USUAL_VARIABLE.matcher(name).matches() || words.contains(name + "="));
  }

  private static void checkSize(long commands) throws Failure {
    if (commands > ApiLimits.COMMANDS_PER_SWEEP) {
      throw new Failure(
          "That makes more than %d commands, the limit for one sweep. Split it"
              .formatted(ApiLimits.COMMANDS_PER_SWEEP));
    }
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public CommandSpec get(int index) {
    Objects.checkIndex(index, size);
    Map<String, String> values = new LinkedHashMap<>();
    int stride = size;
    for (Axis axis : axes) {
      stride /= axis.rows().size();
      List<String> row = axis.rows().get(index / stride % axis.rows().size());
      for (int column = 0; column < row.size(); column++) {
        values.put(axis.names().get(column), row.get(column));
      }
    }
    return new CommandSpec(fill(template.command(), values), values)
        .named(fill(template.name(), values), Map.of())
        .withFiles(
            fill(template.inputs(), values),
            fill(template.outputs(), values),
            fill(template.temps(), values))
        .withAfter(template.after());
  }

  private static List<String> fill(List<String> words, Map<String, String> values) {
    return words.isEmpty() ? words : words.stream().map(word -> fill(word, values)).toList();
  }

  private static String fill(String word, Map<String, String> values) {
    return PLACE
        .matcher(word)
        .replaceAll(
            place -> Matcher.quoteReplacement(values.getOrDefault(place.group(1), place.group())));
  }

  private void keepValuesOutOfScript(Axis axis) throws Failure {
    for (Matcher place = PLACE.matcher(script()); place.find(); ) {
      String name = place.group(1);
      int column = axis.names().indexOf(name);
      for (List<String> row : column < 0 ? List.<List<String>>of() : axis.rows()) {
        if (!PLAIN_VALUE.matcher(row.get(column)).matches()) {
          throw new Failure(
              "The shell would read the value '%s' as code. In the script write \"$%s\", not {%s}"
                  .formatted(Printable.line(row.get(column)), name, name));
        }
      }
    }
  }

  /** The word that a shell will read as code, as in {@code sh -c SCRIPT}, or nothing. */
  private String script() {
    boolean shell = false;
    boolean flag = false;
    for (String word : template.command()) {
      if (flag && !word.startsWith("-")) {
        return word;
      }
      flag |= shell && SCRIPT_FLAG.matcher(word).matches();
      shell |= SHELL.matcher(word).matches();
    }
    return "";
  }
}
