package csgrid.cloud.server.contract;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csgrid.cloud.core.daemon.HostLayout;
import csgrid.cloud.host.Delivery;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sgaidl.InvalidParameterException;
import sgaidl.Pair;
import sgaidl.SGAProperties;
import sgaidl.SGA_NODE_PLATFORM_ID;

/** What an SGA last said about itself. */
record Registration(Map<String, String> properties, String platform) {
  static final Registration NONE = new Registration(Map.of(), "any");

  /** Every SGA of this project registers it. */
  private static final String OUR_KEY = "sga_queued_commands";

  static Registration of(@Nullable SGAProperties offered) throws InvalidParameterException {
    if (offered == null || offered.nodesProperties == null || offered.nodesProperties.length == 0) {
      throw new InvalidParameterException("An SGA must describe at least one node");
    }
    Registration registration =
        new Registration(
            toMap(offered.properties),
            toMap(offered.nodesProperties[0])
                .getOrDefault(SGA_NODE_PLATFORM_ID.value, NONE.platform));
    if (registration.delivery() != Delivery.SHARED_DISK
        && !registration.properties.containsKey(ISGADataTransfer.ROOT)) {
      throw new InvalidParameterException(
          "An SGA whose files are copied must register " + ISGADataTransfer.ROOT);
    }
    return registration;
  }

  static Map<String, String> toMap(Pair @Nullable [] pairs) {
    Map<String, String> values = new HashMap<>();
    for (Pair pair : pairs == null ? new Pair[0] : pairs) {
      if (pair != null && pair.key != null && pair.value != null) {
        values.put(pair.key, pair.value);
      }
    }
    return values;
  }

  Delivery delivery() {
    return Delivery.of(properties);
  }

  /** Where its nodes see a path below the root. */
  String onNode(String remotePath) {
    return properties.getOrDefault(ISGADataTransfer.ROOT, "").replaceAll("/+$", "")
        + "/"
        + remotePath;
  }

  /** Whether it fills a sandbox by itself from a copy of the project that commands share. */
  boolean copiesProjects() {
    return Boolean.parseBoolean(properties.get(HostLayout.COPIES_PROJECTS));
  }

  /** An earlier release of ours may take all that a node has copied for the command's changes. */
  boolean canShareProjects() {
    return delivery() == Delivery.TRANSFER_PLUGIN
        && (!supervises() || properties.containsKey(HostLayout.COPIES_PROJECTS));
  }

  /** Whether it leaves a command's logs and {@code sga-result.json} in the output folder. */
  boolean supervises() {
    return properties.containsKey(OUR_KEY);
  }
}
