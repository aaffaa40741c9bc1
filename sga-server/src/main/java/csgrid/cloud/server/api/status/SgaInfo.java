package csgrid.cloud.server.api.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One SGA.
 *
 * @param statusLink the page's address with its token, for the owner
 * @param problem why its machines are not known, or fail to start
 */
public record SgaInfo(
    String name,
    boolean daemon,
    boolean registered,
    @Nullable String statusUrl,
    @Nullable String statusLink,
    @Nullable Double spentToday,
    List<MachineInfo> machines,
    @Nullable String problem) {
  public SgaInfo withMachines(List<MachineInfo> shown) {
    return new SgaInfo(name, daemon, registered, statusUrl, statusLink, spentToday, shown, problem);
  }
}
