package csgrid.cloud.server.sga;

import java.util.Map;

/**
 * Whose commands are, and the parameters that state their needs.
 *
 * @param movable whether the SGA should give them up if it can get no machine, since another may
 */
public record Demands(
    String user,
    boolean administrator,
    String program,
    Map<String, String> parameters,
    boolean movable) {
  public Demands withParameters(Map<String, String> others) {
    return new Demands(user, administrator, program, others, movable);
  }

  public Demands withMovable(boolean wanted) {
    return new Demands(user, administrator, program, parameters, wanted);
  }

  /** The parameters may hold secrets. */
  @Override
  public String toString() {
    return user + "'s " + program;
  }
}
