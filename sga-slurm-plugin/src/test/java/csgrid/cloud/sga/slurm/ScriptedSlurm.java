package csgrid.cloud.sga.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.ssh.script.RunningScript;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ScriptResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Answers the calls of {@code cluster.sh} from memory, for the loads and the spans of time that a
 * real Slurm cannot have in a test. Its jobs wait until the test ends them.
 */
final class ScriptedSlurm implements ScriptHost {
  private static final Pattern KEY = Pattern.compile("[ ']([0-9a-f]{32}-\\d+)");
  private static final Pattern JOB_NAME = Pattern.compile("--job-name=([\\w-]+)");

  final List<String> calls = new ArrayList<>();
  final Set<String> folders = new HashSet<>();
  final Map<String, Job> jobs = new LinkedHashMap<>();
  String config = "";
  int mostJobs = Integer.MAX_VALUE;
  boolean alwaysHasNews;
  int foldersRead;
  int errorsToThrow;

  static final class Job {
    int id;
    String name = "";
    boolean ended;
  }

  synchronized long count(String... functions) {
    return calls.stream().filter(List.of(functions)::contains).count();
  }

  synchronized long waitingJobs() {
    return jobs.values().stream().filter(job -> !job.ended).count();
  }

  synchronized void endJobs(int count) {
    jobs.values().stream().filter(job -> !job.ended).limit(count).forEach(job -> job.ended = true);
  }

  synchronized void throwErrors(int count) {
    errorsToThrow = count;
  }

  @Override
  public RunningScript open(String script) {
    throw new UnsupportedOperationException();
  }

  @Override
  public ScriptResult feed(String script, Input input) {
    throw new UnsupportedOperationException();
  }

  @Override
  public String name() {
    return "a scripted Slurm";
  }

  @Override
  public synchronized ScriptResult run(String script, Duration limit) {
    String call = script.substring(script.indexOf('\n', script.lastIndexOf("-printf")) + 3);
    String function = call.split(" ", 2)[0];
    List<String> keys = KEY.matcher(call).results().map(found -> found.group(1)).toList();
    calls.add(function);
    return new ScriptResult(0, answer(function, keys, call).getBytes(UTF_8), "");
  }

  private String answer(String function, List<String> keys, String call) {
    return switch (function) {
      case "prepare" -> String.join("\n", folders);
      case "show_config" -> config;
      case "try_options" -> verdict();
      case "make_folder" -> submit(keys.get(0), JOB_NAME.matcher(call).results().toList().get(0));
      case "withdraw", "remove_folders" -> folders.removeAll(keys) ? "yes" : "";
      case "check_news" -> alwaysHasNews ? "yes" : "";
      case "poll" -> poll();
      case "describe" -> describe(keys);
      default -> "";
    };
  }

  private String verdict() {
    return waitingJobs() < mostJobs
        ? "0\n"
        : "sbatch: error: AssocMaxSubmitJobLimit\n"
            + "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy"
            + " (job submit limit, user's size and/or time limits)\n"
            + "1\n";
  }

  private String submit(String key, MatchResult name) {
    String verdict = verdict();
    folders.add(key);
    if (verdict.equals("0\n")) {
      Job job = new Job();
      job.id = jobs.size() + 1;
      job.name = name.group(1);
      jobs.put(key, job);
    }
    return verdict;
  }

  private String poll() {
    if (errorsToThrow > 0) {
      errorsToThrow--;
      throw new AssertionError("a fault of our own");
    }
    StringBuilder text = new StringBuilder();
    for (Job job : jobs.values()) {
      String state = job.ended ? "COMPLETED" : "PENDING";
      text.append(job.id + "|" + state + "|0:00||0:0|N/A|" + job.name + "|Priority|\n");
    }
    return text.toString();
  }

  private String describe(List<String> keys) {
    StringBuilder text = new StringBuilder();
    for (String key : new HashSet<>(keys)) {
      foldersRead++;
      Job job = jobs.get(key);
      text.append("key " + key + "\ntry " + job.id + "\n");
      if (job.ended) {
        text.append("claimed " + job.id + " 1.000000000 n1\n");
        text.append("result sga-exit 1\nresult exit 0\nresult done\n");
      }
    }
    return text.toString();
  }
}
