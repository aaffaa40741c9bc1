package csgrid.cloud.executor.sandbox;

/** The values of {@code sga_sandbox}. */
public enum SandboxKind {
  /** Namespaces, a user of the command's own and cgroups, or the executor does not start. */
  FULL,
  /** As many of those as the machine offers. */
  AUTO,
  NONE
}
