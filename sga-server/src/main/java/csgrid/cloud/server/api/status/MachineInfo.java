package csgrid.cloud.server.api.status;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A machine that is on the bill, with the ids of its commands. */
public record MachineInfo(
    String name,
    String pool,
    String phase,
    double price,
    @Nullable String requested,
    @Nullable String ready,
    List<String> commands) {
  public MachineInfo withCommands(List<String> ids) {
    return new MachineInfo(name, pool, phase, price, requested, ready, ids);
  }
}
