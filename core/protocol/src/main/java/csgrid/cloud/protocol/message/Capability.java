package csgrid.cloud.protocol.message;

/**
 * What a node may declare that it can do. Readers ignore fields that they do not know, so a node
 * must never get a command that needs more than it has declared. The names travel as text, which
 * lets a server read the declaration of a newer node.
 */
public final class Capability {
  /** Runs a {@link Task} that states its words, its environment and its project. */
  public static final String PROJECTS = "projects";

  /** Runs a command in an {@link Image}. */
  public static final String IMAGES = "images";

  /** Shows a command its {@link Mount} folders. */
  public static final String MOUNTS = "mounts";

  /** Opens {@link Task#secrets}. */
  public static final String SECRETS = "secrets";

  /** Gives the network to a command that asks for it. The administrator decides that. */
  public static final String NETWORK = "network";

  /** Returns only the declared {@link Output} files, and reports those that are missing. */
  public static final String OUTPUTS = "outputs";

  /** Saves and restores {@link Checkpoints}. */
  public static final String CHECKPOINTS = "checkpoints";

  /** Runs {@link Task#steps}, with {@link Task#boundPaths}. */
  public static final String STEPS = "steps";

  /** Gives a command its own share of {@link Assignment#resources}, such as GPUs. */
  public static final String RESOURCES = "resources";

  /** Keeps a parallel command to its own nodes. Release 0.1.0 gave it the whole network. */
  public static final String GANGS = "gangs";

  /**
   * Takes several assignments in one {@link Order}, lets them wait for {@link Assignment#room}, and
   * follows {@link Assignment.Wish#RECALL}.
   */
  public static final String QUEUE = "queue";

  private Capability() {}
}
