package csgrid.cloud.sga.slurm.site;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.ImmutableCapacity;
import csgrid.cloud.core.model.ImmutableLastingNode;
import csgrid.cloud.core.model.ImmutablePool;
import csgrid.cloud.core.model.LastingNode;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.core.pools.Catalogue;
import csgrid.cloud.protocol.message.ImmutableNodeFigures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cluster's nodes and partitions, as sinfo lists them. */
public final class NodeInventory {
  private static final Pattern ROW =
      Pattern.compile(
          "(?<name>[^|]+)\\|(?<partition>[^|*]+)(?<default>\\*?)\\|(?<limit>[^|]*)\\|(?<state>[^|]*)"
              + "\\|\\d+/(?<idle>\\d+)/\\d+/(?<all>\\d+)\\|(?<memory>\\d+)\\|(?<free>[^|]*)\\|(?<load>[^|]*)\\|(?<tags>[^|]*)(\\|(?<disk>\\d+))?");

  private final Map<String, LastingNode> nodes = new LinkedHashMap<>();
  private final Map<String, Long> timeLimits = new LinkedHashMap<>();
  private final Set<String> withDisks = new HashSet<>();
  private String defaultPartition = "";

  /** A node has a line for each of its partitions. */
  public NodeInventory(List<String> lines) {
    lines.stream().map(ROW::matcher).filter(Matcher::matches).forEach(this::add);
  }

  public List<LastingNode> nodes() {
    return new ArrayList<>(nodes.values());
  }

  public String defaultPartition() {
    return defaultPartition;
  }

  /** Whether any node of the partition states the size of its temporary disk. Most state none. */
  public boolean declaresDisks(Optional<String> partition) {
    return withDisks.contains(partition.orElse(defaultPartition));
  }

  /** In milliseconds, or -1 if it has none. */
  public long timeLimit(String partition) {
    return timeLimits.getOrDefault(partition, -1L);
  }

  /** The nodes that could each take a part of such a command, were they up and empty. */
  public List<LastingNode> fitting(Needs needs, String partition) {
    return nodesOf(partition)
        .filter(node -> node.figures().processors() >= needs.cores())
        .filter(node -> node.figures().memoryMb() >= needs.memoryMb())
        .filter(node -> node.tags().containsAll(needs.tags()))
        .collect(Collectors.toList());
  }

  /** A partition is shown as a pool of its largest node. */
  List<Pool> pools() {
    List<Pool> pools = new ArrayList<>();
    for (String partition : timeLimits.keySet()) {
      int size = (int) nodesOf(partition).count();
      pools.add(
          ImmutablePool.builder()
              .name(partition)
              .resources(
                  ResourceVector.of(
                      nodesOf(partition)
                          .mapToInt(node -> node.figures().processors())
                          .max()
                          .orElse(1),
                      (int)
                          nodesOf(partition)
                              .mapToLong(node -> node.figures().memoryMb())
                              .max()
                              .orElse(0),
                      0))
              .tags(
                  nodesOf(partition)
                      .flatMap(node -> node.tags().stream())
                      .collect(Collectors.toList()))
              .price(0)
              .min(size)
              .max(size)
              .bootMillis(0)
              .build());
    }
    return pools;
  }

  /** The pools, for a retry's memory. Slurm alone knows their disks and devices. */
  public Catalogue catalogueFor(Needs needs) {
    List<Pool> pools = new ArrayList<>();
    for (Pool pool : pools()) {
      pools.add(
          ImmutablePool.copyOf(pool)
              .withResources(
                  needs.resources().withCores(pool.cores()).withMemoryMb(pool.memoryMb())));
    }
    return new Catalogue(pools);
  }

  /** The nodes, with the SGA's commands that are on them. */
  public ImmutableCapacity.Builder capacity(List<CommandRecord> open) {
    Map<String, Integer> guests = new HashMap<>();
    int waiting = 0;
    int active = 0;
    for (CommandRecord command : open) {
      if (command.phase().isWaiting()) {
        waiting++;
      } else if (command.phase().isOnNode()) {
        active++;
        command
            .lastAttempt()
            .ifPresent(
                attempt ->
                    attempt.placements().forEach(node -> guests.merge(node, 1, Integer::sum)));
      }
    }
    ImmutableCapacity.Builder capacity = ImmutableCapacity.builder();
    for (LastingNode node : nodes.values()) {
      capacity.addFigures(node.figures());
      capacity.addLastingNodes(
          ImmutableLastingNode.copyOf(node).withCommands(guests.getOrDefault(node.name(), 0)));
    }
    return capacity
        .pools(pools())
        .machines(nodes.size())
        .maxMachines(Math.max(1, nodes.size()))
        .maxCores(nodes.values().stream().mapToInt(node -> node.figures().processors()).sum())
        .spentToday(0)
        .queuedCommands(waiting)
        .activeCommands(active);
  }

  private Stream<LastingNode> nodesOf(String partition) {
    return nodes.values().stream().filter(node -> node.pools().contains(partition));
  }

  private void add(Matcher row) {
    String disk = row.group("disk");
    if (disk != null && !disk.equals("0")) {
      withDisks.add(row.group("partition"));
    }
    String partition = row.group("partition");
    timeLimits.put(partition, SlurmFormats.millis(row.group("limit")));
    if (!row.group("default").isEmpty()) {
      defaultPartition = partition;
    }
    LastingNode node = nodes.computeIfAbsent(row.group("name"), name -> describe(row));
    nodes.put(node.name(), ImmutableLastingNode.builder().from(node).addPools(partition).build());
  }

  private static LastingNode describe(Matcher row) {
    int processors = Integer.parseInt(row.group("all"));
    long memory = Long.parseLong(row.group("memory"));
    String tags = row.group("tags");
    return ImmutableLastingNode.builder()
        .name(row.group("name"))
        .state(row.group("state"))
        .idleProcessors(Integer.parseInt(row.group("idle")))
        .commands(0)
        .addTags(tags.isEmpty() || tags.equals("(null)") ? new String[0] : tags.split(","))
        .figures(
            ImmutableNodeFigures.builder()
                .processors(processors)
                .memoryMb(memory)
                .freeMemoryPercent(Math.min(100, percent(row.group("free"), memory)))
                .loadPercent(percent(row.group("load"), processors))
                .build())
        .build();
  }

  private static double percent(String part, long whole) {
    return whole > 0 && part.matches("\\d+(\\.\\d+)?")
        ? 100 * Double.parseDouble(part) / whole
        : -1;
  }
}
