package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.view.ShownPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The machine's GPUs and other counted devices, each lent to one command at a time. Thread-safe.
 */
final class Devices {
  private static final Logger LOG = LoggerFactory.getLogger(Devices.class);
  private static final String GPUS = "gpus";

  /** Not counted: every member of a gang gets these. */
  private static final String INFINIBAND = "infiniband";

  private static final Path DEV = Path.of("/dev");
  private static final List<String> FOR_EVERY_GPU =
      List.of("nvidiactl", "nvidia-uvm", "nvidia-uvm-tools", "nvidia-modeset", "kfd");
  private static final Pattern LIBRARY =
      Pattern.compile("\t" + ShownPaths.DRIVER_LIBRARIES + "\\S* \\(.*64.*\\) => (/.*)");

  /** For each resource its units, and for each unit its files. */
  private final Map<String, List<List<Path>>> units;

  private final List<Path> statedDrivers;
  private final Set<List<Path>> lent = new HashSet<>();
  private @Nullable List<Path> drivers;

  /** What one command has been given. */
  record Grant(List<List<Path>> units, List<Path> files, Map<String, String> environment) {}

  Devices(Map<String, List<List<Path>>> stated, List<Path> statedDrivers) {
    this.units = new HashMap<>(stated);
    this.statedDrivers = statedDrivers;
  }

  /** A resource without devices, such as a licence, is only a number. */
  synchronized Grant take(Map<String, Integer> wanted, boolean inGang) throws IOException {
    List<List<Path>> taken = new ArrayList<>();
    List<Path> files = new ArrayList<>();
    Map<String, String> environment = new HashMap<>();
    for (Map.Entry<String, Integer> resource : wanted.entrySet()) {
      String variable = "SGA_" + resource.getKey().toUpperCase(Locale.ROOT);
      environment.put(variable, resource.getValue().toString());
      List<List<Path>> chosen = choose(resource.getKey(), resource.getValue());
      List<Path> own = chosen.stream().flatMap(List::stream).toList();
      taken.addAll(chosen);
      files.addAll(own);
      if (!own.isEmpty()) {
        environment.put(
            variable + "_DEVICES",
            own.stream().map(Path::toString).collect(Collectors.joining(",")));
      }
    }
    int gpus = wanted.getOrDefault(GPUS, 0);
    if (gpus > 0) {
      FOR_EVERY_GPU.stream().map(DEV::resolve).filter(Files::exists).forEach(files::add);
      // CUDA numbers only the devices that it can open.
      environment.put(
          "CUDA_VISIBLE_DEVICES",
          IntStream.range(0, gpus).mapToObj(Integer::toString).collect(Collectors.joining(",")));
    }
    if (inGang) {
      List<Path> usual = entries(DEV.resolve(INFINIBAND), "uverbs\\d+|rdma_cm");
      units.getOrDefault(INFINIBAND, List.of(usual)).forEach(files::addAll);
    }
    lent.addAll(taken);
    return new Grant(taken, files, environment);
  }

  synchronized void giveBack(Grant grant) {
    grant.units().forEach(lent::remove);
  }

  /** The libraries and programs that must match the machine's kernel, and so no image can have. */
  synchronized List<Path> drivers() throws IOException {
    if (drivers == null) {
      Map<Path, Path> byName = new TreeMap<>();
      LIBRARY
          .matcher(run("ldconfig", "-p"))
          .results()
          .map(line -> Path.of(line.group(2)))
          .forEach(file -> byName.putIfAbsent(file.getFileName(), file));
      Path tool = Path.of("/usr/bin/nvidia-smi");
      byName.put(tool.getFileName(), tool);
      statedDrivers.forEach(file -> byName.put(file.getFileName(), file));
      drivers = byName.values().stream().filter(Files::exists).toList();
    }
    return drivers;
  }

  private List<List<Path>> choose(String name, int count) throws IOException {
    if (name.equals(GPUS) && count > 0 && !units.containsKey(GPUS)) {
      findGpus();
    }
    List<List<Path>> all = units.getOrDefault(name, List.of());
    if (all.isEmpty() && !name.equals(GPUS)) {
      return List.of();
    }
    if (count > all.size()) {
      throw new IllegalArgumentException(
          "it asks for %d %s, and its machine has %d. Install their driver in the machine's image,"
                  .formatted(count, name, all.size())
              + " or name their files in sga_devices");
    }
    List<List<Path>> chosen =
        all.stream().filter(unit -> !lent.contains(unit)).limit(count).toList();
    if (chosen.size() < count) {
      throw new IOException("other commands still have this machine's " + name);
    }
    return chosen;
  }

  // Nothing is kept while there is none, since a driver may be installed after the executor starts.
  private void findGpus() throws IOException {
    // NVIDIA's files appear only when a program first uses its driver as root.
    run("nvidia-smi", "-L");
    run("nvidia-modprobe", "-u", "-c=0");
    List<Path> found = entries(DEV, "nvidia\\d+");
    if (found.isEmpty() && Files.exists(DEV.resolve("kfd"))) {
      found = entries(DEV.resolve("dri"), "renderD\\d+");
    }
    if (!found.isEmpty()) {
      units.put(GPUS, found.stream().map(List::of).toList());
    }
  }

  private static List<Path> entries(Path folder, String pattern) throws IOException {
    return Files.isDirectory(folder)
        ? FileTrees.list(folder).stream()
            .filter(file -> file.getFileName().toString().matches(pattern))
            .toList()
        : List.of();
  }

  private static String run(String program, String... arguments) {
    try {
      List<String> words = new ArrayList<>(List.of(Programs.find(program)));
      words.addAll(List.of(arguments));
      return Processes.run(words).text();
    } catch (IOException e) {
      LOG.debug("Cannot run {}: {}", program, e.getMessage());
      return "";
    }
  }
}
