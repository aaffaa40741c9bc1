package csgrid.cloud.sga.slurm;

import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.LastingNode;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.sga.slurm.client.SbatchAnswer;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.job.JobOptions;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import csgrid.cloud.sga.slurm.tracking.Decision;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether to take commands. It is thread-safe. */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
  private static final long TRUST_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final SlurmClient slurm;
  private final SlurmSettings settings;
  private final JobOptions options;

  /** When Slurm last had nothing lasting against each list of options. */
  private final Map<List<String>, Long> approved = new ConcurrentHashMap<>();

  Admission(SlurmClient slurm, SlurmSettings settings) {
    this.slurm = slurm;
    this.settings = settings;
    this.options = new JobOptions(settings);
  }

  /** The reason to refuse such a command that is known without asking Slurm. */
  Optional<String> refusal(Needs needs, NodeInventory inventory) {
    Optional<String> misfit = options.misfit(needs);
    if (misfit.isPresent()) {
      return misfit;
    }
    String partition = partition(needs, inventory);
    long longest = inventory.timeLimit(partition);
    // Slurm would keep it waiting for ever, unless a quality of service lifts the limit.
    if (longest > 0
        && options.wallLimit(needs) > longest
        && settings.options().stream().noneMatch(option -> option.startsWith("--qos"))) {
      return Optional.of(
          "Partition "
              + partition
              + " allows "
              + longest / 60_000
              + " minutes. Lower sga_wall_time or sga_max_wall_time, or name another sga_pool");
    }
    return Optional.empty();
  }

  /** How many of {@code wanted} such commands {@code sga_max_queue} lets in. */
  int room(int wanted, Needs needs, OpenCommands open, NodeInventory inventory) {
    if (wanted <= settings.maxQueue() - open.size()) {
      return wanted;
    }
    Map<String, Integer> taken = new HashMap<>();
    int room = settings.maxQueue() - mustWait(open.decisions(), inventory, taken);
    while (room > 0 && room < wanted && takeRoom(needs, inventory, taken)) {
      room++;
    }
    return Math.max(0, Math.min(wanted, room));
  }

  String queueIsFull() {
    return "The queue holds sga_max_queue commands, "
        + settings.maxQueue()
        + ". Submit it again later";
  }

  /** Slurm's reason why it could never run. No answer is no refusal: the command then waits. */
  Optional<String> refusalBySlurm(Needs needs, NodeInventory inventory) {
    List<String> asked = options.of(needs, inventory);
    long now = System.nanoTime();
    approved.values().removeIf(time -> now - time > TRUST_NANOS);
    if (approved.containsKey(asked) || slurm.callsAllowed() == 0) {
      return Optional.empty();
    }
    SbatchAnswer answer;
    try {
      answer = slurm.tryOptions(asked);
    } catch (IOException e) {
      LOG.warn("A command is taken unchecked. {}", e.getMessage());
      return Optional.empty();
    }
    if (answer.kind != SbatchAnswer.Kind.REFUSED
        || (answer.lacksNodes() && mayFitOnceNodesReturn(needs, inventory))) {
      approved.put(asked, now);
      return Optional.empty();
    }
    return Optional.of(
        "Slurm refuses "
            + String.join(" ", asked)
            + ": "
            + answer.said
            + ". Compare the command's needs with what sinfo lists");
  }

  /** Where the site hides its nodes, the real submission decides. */
  private boolean mayFitOnceNodesReturn(Needs needs, NodeInventory inventory) {
    if (inventory.nodes().isEmpty()) {
      return true;
    }
    List<LastingNode> fitting = inventory.fitting(needs, partition(needs, inventory));
    return fitting.size() >= needs.nodes()
        && fitting.stream()
            .anyMatch(node -> !node.state().matches("idle|mixed|allocated|completing"));
  }

  /** Slurm may take seconds to start a job, so one that has room and no verdict does not count. */
  private int mustWait(List<Decision> open, NodeInventory inventory, Map<String, Integer> taken) {
    int waiting = 0;
    for (Decision decision : open) {
      CommandRecord command = decision.command();
      if (command.phase() == CommandPhase.HELD
          || (command.phase() == CommandPhase.QUEUED
              && (decision.keptWaiting() || !takeRoom(command.needs(), inventory, taken)))) {
        waiting++;
      }
    }
    return waiting;
  }

  private boolean takeRoom(Needs needs, NodeInventory inventory, Map<String, Integer> taken) {
    List<LastingNode> room =
        inventory.fitting(needs, partition(needs, inventory)).stream()
            .filter(
                node -> node.idleProcessors() - taken.getOrDefault(node.name(), 0) >= needs.cores())
            .limit(needs.nodes())
            .collect(Collectors.toList());
    if (room.size() < needs.nodes()) {
      return false;
    }
    room.forEach(node -> taken.merge(node.name(), needs.cores(), Integer::sum));
    return true;
  }

  private String partition(Needs needs, NodeInventory inventory) {
    return options.partition(needs).orElse(inventory.defaultPartition());
  }
}
