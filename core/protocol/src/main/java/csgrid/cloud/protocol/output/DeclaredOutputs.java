package csgrid.cloud.protocol.output;

import static java.util.stream.Collectors.toList;

import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.pattern.PathPattern;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.OutputFilter;
import csgrid.cloud.store.result.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A task's outputs. Plain paths are looked up, so thousands of them cost no more than a few. */
public final class DeclaredOutputs implements OutputFilter {
  private static final int MOST_NAMED = 10;
  private static final int LONGEST_NAME = 160;

  private final boolean everything;
  private final List<Output> all;
  private final Map<Output, PathPattern> patterns = new LinkedHashMap<>();
  private final Map<TreePath, List<Output>> plain = new HashMap<>();
  private final Set<TreePath> abovePlain = new HashSet<>();

  private DeclaredOutputs(@Nullable List<Output> outputs) {
    everything = outputs == null;
    all = outputs == null ? Collections.emptyList() : outputs;
    for (Output output : all) {
      if (output.hasWildcards()) {
        patterns.put(output, output.pattern());
      } else {
        TreePath path = TreePath.parse(output.path());
        plain.computeIfAbsent(path, key -> new ArrayList<>()).add(output);
        abovePlain.addAll(path.ancestors());
      }
    }
  }

  /** They cover every path if the task declares none. */
  public static DeclaredOutputs of(Task task) {
    return new DeclaredOutputs(task.outputs());
  }

  @Override
  public boolean covers(TreePath path) {
    return everything || !covering(path).isEmpty();
  }

  @Override
  public boolean reaches(TreePath folder) {
    return covers(folder)
        || abovePlain.contains(folder)
        || patterns.values().stream().anyMatch(pattern -> pattern.reaches(folder));
  }

  @Override
  public @Nullable String temporaryOutputOf(TreePath path) {
    List<Output> outputs = covering(path);
    return !outputs.isEmpty() && outputs.stream().allMatch(Output::temporary)
        ? outputs.get(0).path()
        : null;
  }

  /** The required outputs that match none of the paths which a command has left. */
  public List<String> missingAmong(Stream<TreePath> left) {
    Set<Output> missing = new LinkedHashSet<>(all);
    missing.removeIf(Output::optional);
    if (!missing.isEmpty()) {
      for (Iterator<TreePath> paths = left.iterator(); !missing.isEmpty() && paths.hasNext(); ) {
        covering(paths.next()).forEach(missing::remove);
      }
    }
    return missing.stream().map(Output::path).collect(toList());
  }

  /** Adds to an outcome the outputs that it lacks, which make it a failure. */
  public static Outcome reported(Outcome outcome, List<String> missing, List<Refusal> lost) {
    if (missing.isEmpty() && lost.isEmpty()) {
      return outcome;
    }
    List<String> sentences = new ArrayList<>();
    if (!outcome.detail().isEmpty()) {
      sentences.add(outcome.detail());
    }
    if (!lost.isEmpty()) {
      Stream<String> named =
          lost.stream().map(file -> shown(file.path()) + " (" + shown(file.reason()) + ")");
      sentences.add("These outputs could not be returned: " + list(named, lost.size()) + ".");
    }
    if (!missing.isEmpty()) {
      sentences.add(
          "The command did not write "
              + (missing.size() == 1 ? "its declared output " : "its declared outputs ")
              + list(missing.stream().map(DeclaredOutputs::shown), missing.size())
              + ".");
    }
    return ImmutableOutcome.builder()
        .from(outcome)
        .detail(String.join(" ", sentences))
        .missingOutputs(first(missing.stream()))
        .lostOutputs(first(lost.stream().map(file -> shown(file.path()))))
        .build();
  }

  private List<Output> covering(TreePath path) {
    List<Output> found =
        new ArrayList<>(plain.getOrDefault(TreePath.ROOT, Collections.emptyList()));
    for (TreePath at = path; !plain.isEmpty() && at.depth() > 0; at = at.parent()) {
      found.addAll(plain.getOrDefault(at, Collections.emptyList()));
    }
    patterns.forEach(
        (output, pattern) -> {
          if (pattern.covers(path)) {
            found.add(output);
          }
        });
    return found;
  }

  private static List<String> first(Stream<String> names) {
    return names.limit(MOST_NAMED).collect(toList());
  }

  private static String list(Stream<String> names, int count) {
    return String.join(", ", first(names))
        + (count > MOST_NAMED ? " and " + (count - MOST_NAMED) + " more" : "");
  }

  private static String shown(String text) {
    String safe = FileNames.printable(text);
    int half = LONGEST_NAME / 2;
    return safe.codePointCount(0, safe.length()) <= LONGEST_NAME
        ? safe
        : safe.substring(0, safe.offsetByCodePoints(0, half))
            + "..."
            + safe.substring(safe.offsetByCodePoints(safe.length(), -half));
  }
}
