package csgrid.cloud.sga.slurm.job;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.site.NodeInventory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Turns a command's needs into sbatch's options. */
public final class JobOptions {
  /** Only an operator may ask for a negative nice value, so the highest priority has zero. */
  private static final int HIGHEST_PRIORITY = 100;

  private final SlurmSettings settings;

  public JobOptions(SlurmSettings settings) {
    this.settings = settings;
  }

  /** Why these needs have no options, and the fix. */
  public Optional<String> misfit(Needs needs) {
    if (needs.fewestNodes() != needs.mostNodes()) {
      return Optional.of(
          "A Slurm job cannot grow and shrink as it runs. State sga_nodes without sga_min_nodes and"
              + " sga_max_nodes");
    }
    return Stream.concat(needs.tags().stream(), Stream.of(needs.pool()))
        .filter(name -> name != null && !name.matches(SlurmSettings.NAME))
        .findFirst()
        .map(
            name ->
                "\""
                    + name
                    + "\" is not a name of a Slurm partition or feature. Use letters, digits and"
                    + " _.+-");
  }

  public List<String> of(Needs needs, NodeInventory inventory) {
    List<String> options = new ArrayList<>(settings.options());
    options.add("--nodes=" + needs.nodes());
    // MPI starts a rank for each task, and a parallel command expects one on each core.
    options.add("--ntasks-per-node=" + (needs.spansNodes() ? needs.cores() : 1));
    options.add("--cpus-per-task=" + (needs.spansNodes() ? 1 : needs.cores()));
    options.add("--nice=" + (needs.interactive() ? 0 : HIGHEST_PRIORITY - needs.priority()));
    partition(needs).ifPresent(partition -> options.add("--partition=" + partition));
    if (needs.memoryMb() > 0) {
      options.add("--mem=" + needs.memoryMb() + "M");
    }
    // Workflow engines always state a disk, and Slurm takes an unknown size for none.
    if (needs.diskGb() > 0 && inventory.declaresDisks(partition(needs))) {
      options.add("--tmp=" + needs.diskGb() + "G");
    }
    String counted =
        new TreeMap<>(needs.resources().counted())
            .entrySet().stream()
                .filter(resource -> resource.getValue() > 0)
                .map(
                    resource ->
                        resource.getKey().replaceFirst("^gpus$", "gpu") + ":" + resource.getValue())
                .collect(Collectors.joining(","));
    if (!counted.isEmpty()) {
      options.add("--gres=" + counted);
    }
    if (!needs.tags().isEmpty()) {
      options.add("--constraint=" + String.join("&", needs.tags()));
    }
    if (wallLimit(needs) > 0) {
      options.add("--time=" + (wallLimit(needs) + 59_999) / 60_000);
    }
    return options;
  }

  public Optional<String> partition(Needs needs) {
    return needs.pool() == null ? settings.partition() : Optional.of(needs.pool());
  }

  /** In milliseconds. Zero is no limit. */
  public long wallLimit(Needs needs) {
    return LongStream.of(needs.wallLimitMillis(), settings.maxWallTime())
        .filter(limit -> limit > 0)
        .min()
        .orElse(0);
  }
}
