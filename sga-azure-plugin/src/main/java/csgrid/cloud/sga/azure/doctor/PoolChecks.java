package csgrid.cloud.sga.azure.doctor;

import static csgrid.cloud.sga.azure.MachineSettings.COMPUTE_API;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import csgrid.cloud.azure.machine.ManagementReader;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.sga.azure.BootSettings;
import csgrid.cloud.sga.azure.GalleryImages;
import csgrid.cloud.sga.azure.MachineSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Checks each pool's size, image and quota against what the region offers. */
final class PoolChecks {

  private final ManagementReader reader;
  private final Findings findings;
  private final String region;
  private final String compute;
  private final Map<String, JsonNode> sizes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, JsonNode> quotas = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  PoolChecks(MachineSettings machine, ManagementReader reader, Findings findings) {
    this.reader = reader;
    this.findings = findings;
    region = region(machine);
    compute = "/subscriptions/" + machine.subscription() + "/providers/Microsoft.Compute";
  }

  /** Azure takes "Brazil South" for brazilsouth. */
  static String region(MachineSettings machine) {
    return machine.location().replace(" ", "").toLowerCase(Locale.ROOT);
  }

  void run(List<Pool> pools, Settings settings) {
    findings.read("size", "the sizes of " + region, "Check azure_location", this::readSizes);
    findings.read(
        "quota",
        "the quotas of " + region,
        "Check azure_location, and run: az provider register --namespace Microsoft.Compute",
        this::readQuotas);
    for (Pool pool : pools) {
      if (pool.max() == 0) {
        continue;
      }
      String suffix = pools.size() == 1 ? "" : " of " + pool.name();
      if (!sizes.isEmpty()) {
        size("size" + suffix, pool);
      }
      findings.read(
          "image" + suffix,
          "the image " + pool.image() + " in " + region,
          "Correct " + keys(pool, "image") + ". 'az vm image list' shows some",
          () -> image("image" + suffix, pool, settings));
      if (!quotas.isEmpty() && sizes.containsKey(pool.size())) {
        quota("quota" + suffix, pool);
      }
    }
  }

  private void readSizes() throws IOException {
    for (JsonNode sku :
        reader.list(
            compute + "/skus", "api-version=2021-07-01&$filter=location eq '" + region + "'")) {
      if (sku.path("resourceType").asText().equals("virtualMachines")) {
        sizes.put(sku.path("name").asText(), sku);
      }
    }
    if (sizes.isEmpty()) {
      throw new IOException("Azure lists none");
    }
  }

  private void readQuotas() throws IOException {
    for (JsonNode usage : reader.list(compute + "/locations/" + region + "/usages", COMPUTE_API)) {
      quotas.put(usage.at("/name/value").asText(), usage);
    }
    if (quotas.isEmpty()) {
      throw new IOException("Azure lists none");
    }
  }

  private void size(String check, Pool pool) {
    String choose =
        "Set "
            + keys(pool, "size")
            + " to one from: az vm list-skus --output table --location "
            + region;
    if (!sizes.containsKey(pool.size())) {
      findings.fail(check, region + " has no size " + pool.size(), choose);
      return;
    }
    for (JsonNode restriction : sizeOf(pool).path("restrictions")) {
      if (restriction.path("type").asText().equals("Location")) {
        findings.fail(
            check,
            pool.size()
                + " is closed to this subscription: "
                + restriction.path("reasonCode").asText(),
            choose);
      }
    }
    if (pool.spot() && capability(pool, "LowPriorityCapable", "True").equalsIgnoreCase("False")) {
      findings.fail(
          check,
          pool.size() + " has no spot machines",
          "Turn " + keys(pool, "spot") + " off, or choose another size");
    }
    int cores =
        Integer.parseInt(capability(pool, "vCPUsAvailable", capability(pool, "vCPUs", "1")));
    long megabytes = (long) (Double.parseDouble(capability(pool, "MemoryGB", "0")) * 1024);
    findings.size(check, pool, cores, megabytes, (int) number(sizeOf(pool), "GPUs"));
  }

  private void image(String check, Pool pool, Settings settings) throws IOException {
    if (pool.image().matches("(?i)(Canonical|Debian):.*")) {
      findings.stockImage(check, pool, settings, BootSettings.EXECUTOR_SOURCE);
    }
    JsonNode image = readImage(pool.image());
    // A gallery keeps what is checked here in the definition, and not in its versions.
    String definition = GalleryImages.definitionOf(pool.image()).orElse(pool.image());
    if (!definition.equals(pool.image())) {
      image = readImage(definition);
    }
    JsonNode properties = image.path("properties");
    String other = "Choose another for " + keys(pool, "image");
    if (properties.hasNonNull("plan") || properties.hasNonNull("purchasePlan")) {
      findings.fail(
          check, pool.image() + " needs a purchase plan, which the SGA does not send", other);
    }
    if (pool.image().matches("(?i).*/Microsoft\\.Compute/images/.*")
        && !image.path("location").asText().equalsIgnoreCase(region)) {
      findings.fail(
          check,
          "The image is in " + image.path("location").asText() + ", not in " + region,
          other);
    }
    String architecture = properties.path("architecture").asText("");
    String generation = properties.path("hyperVGeneration").asText("");
    if (!capability(pool, "CpuArchitectureType", architecture).contains(architecture)
        || !capability(pool, "HyperVGenerations", generation).contains(generation)) {
      findings.fail(
          check,
          pool.size() + " cannot boot an image for " + architecture + " " + generation,
          other);
    }
    security(check, pool, GalleryImages.securityType(image), other);
    findings.otherwiseOk(check, pool.image() + " exists");
  }

  private void security(String check, Pool pool, String type, String other) {
    if (type.equalsIgnoreCase("ConfidentialVM")) {
      findings.fail(
          check,
          pool.image() + " boots only as a confidential VM, which the SGA does not make",
          other);
    } else if (type.equalsIgnoreCase(GalleryImages.TRUSTED_LAUNCH)
        && capability(pool, "TrustedLaunchDisabled", "False").equalsIgnoreCase("True")) {
      findings.fail(
          check,
          pool.image() + " needs Trusted Launch, which " + pool.size() + " lacks",
          "Choose another size for " + keys(pool, "size"));
    }
  }

  private JsonNode readImage(String image) throws IOException {
    if (image.startsWith("/")) {
      return reader.get(
          image, image.matches("(?i).*/galleries/.*") ? GalleryImages.API : COMPUTE_API);
    }
    String[] parts = image.split(":", -1);
    String versions =
        String.format(
            "%s/locations/%s/publishers/%s/artifacttypes/vmimage/offers/%s/skus/%s/versions",
            compute, region, parts[0], parts[1], parts[2]);
    String version = parts[3];
    if (version.equalsIgnoreCase("latest")) {
      version =
          reader.get(versions, COMPUTE_API + "&$top=1&$orderby=name desc").at("/0/name").asText();
    }
    if (version.isEmpty()) {
      throw new IOException("It has no versions");
    }
    return reader.get(versions + "/" + version, COMPUTE_API);
  }

  /** What is in use may be this SGA's own machines, so only a limit below one machine fails. */
  private void quota(String check, Pool pool) {
    List<String> names = new ArrayList<>();
    names.add("virtualMachines");
    if (pool.spot()) {
      names.add("lowPriorityCores");
    } else {
      names.add("cores");
      names.add(sizeOf(pool).path("family").asText());
    }
    for (String name : names) {
      JsonNode usage = quotas.get(name);
      if (usage == null) {
        continue;
      }
      int each =
          name.equals("virtualMachines") ? 1 : Integer.parseInt(capability(pool, "vCPUs", "1"));
      long limit = usage.path("limit").asLong();
      long used = usage.path("currentValue").asLong();
      long room = Math.max(0, limit - used) / each;
      String detail =
          String.format(
              "The quota %s is %d, with %d in use: room for %d of the pool's %d machines",
              name, limit, used, room, pool.max());
      String raise =
          "Raise it to " + (used + (long) each * pool.max()) + " under Quotas in the portal";
      if (limit < each) {
        findings.fail(check, detail, raise + ", or " + alternative(pool, name));
      } else if (room < pool.max()) {
        findings.warn(check, detail, raise + ", or lower sga_max_machines");
      }
    }
    findings.otherwiseOk(check, "There is room for the pool's " + pool.max() + " machines");
  }

  /** Names the smallest size that is as good, and whose family has room for a machine. */
  private String alternative(Pool pool, String lackingQuota) {
    JsonNode wanted = sizeOf(pool);
    if (!lackingQuota.equalsIgnoreCase(wanted.path("family").asText())) {
      return "choose another region";
    }
    return sizes.values().stream()
        .filter(
            size ->
                canReplace(size, wanted)
                    && room(size.path("family").asText()) >= Math.max(1, number(size, "vCPUs")))
        .min(
            Comparator.<JsonNode>comparingDouble(size -> number(size, "vCPUs"))
                .thenComparingDouble(size -> number(size, "MemoryGB")))
        .map(
            size ->
                "set "
                    + keys(pool, "size")
                    + " to "
                    + size.path("name").asText()
                    + ", which has quota")
        .orElse("choose another region, since no size as large has quota here");
  }

  private static boolean canReplace(JsonNode size, JsonNode wanted) {
    return !size.path("restrictions").findValuesAsText("type").contains("Location")
        && capability(size, "ConfidentialComputingType", "").isEmpty()
        && capability(size, "CpuArchitectureType", "")
            .equals(capability(wanted, "CpuArchitectureType", ""))
        && capability(size, "HyperVGenerations", "")
            .contains(capability(wanted, "HyperVGenerations", ""))
        && number(size, "GPUs") == number(wanted, "GPUs")
        && number(size, "vCPUs") >= number(wanted, "vCPUs")
        && number(size, "MemoryGB") >= number(wanted, "MemoryGB");
  }

  private long room(String quota) {
    JsonNode usage = quotas.getOrDefault(quota, MissingNode.getInstance());
    return usage.path("limit").asLong() - usage.path("currentValue").asLong();
  }

  private static double number(JsonNode size, String name) {
    return Double.parseDouble(capability(size, name, "0"));
  }

  private JsonNode sizeOf(Pool pool) {
    return sizes.getOrDefault(pool.size(), MissingNode.getInstance());
  }

  private String capability(Pool pool, String name, String ifUnknown) {
    return capability(sizeOf(pool), name, ifUnknown);
  }

  private static String capability(JsonNode size, String name, String ifUnknown) {
    for (JsonNode capability : size.path("capabilities")) {
      if (capability.path("name").asText().equals(name)) {
        return capability.path("value").asText();
      }
    }
    return ifUnknown;
  }

  private static String keys(Pool pool, String ending) {
    return "azure_vm_" + ending + " or sga_pool_" + pool.name() + "_" + ending;
  }
}
