package csgrid.cloud.server.api;

/** What one request may hold. More is refused at once. */
public final class ApiLimits {
  public static final int REQUEST_BYTES = 8 << 20;

  /** In one call that submits, and on one page. */
  public static final int COMMANDS_PER_CALL = 1_000;

  /** What {@code sga submit} expands at most. */
  public static final int COMMANDS_PER_SWEEP = 1_000_000;

  public static final int IDS_PER_CALL = 10_000;

  /** A sweep's commands times those that come after it. */
  public static final int EDGES_AFTER_SWEEP = 10_000_000;

  /** One command's words and values as JSON, so that its order fits in one message. */
  public static final int COMMAND_BYTES = 200_000;

  /** In the view of one graph. */
  public static final int GRAPH_NODES = 100_000;

  public static final int DOCUMENT_BYTES = 6 << 20;

  /** A user's or a program's name. */
  public static final int NAME_LENGTH = 128;

  public static final int LONGEST_WAIT_MILLIS = 30_000;
  public static final int LOG_PIECE_BYTES = 1 << 20;

  private ApiLimits() {}

  public static ServiceException requestTooLarge() {
    return new ServiceException(
        ServiceException.Kind.TOO_LARGE,
        "A request may hold at most %d MiB. Send fewer commands in each call"
            .formatted(REQUEST_BYTES >> 20));
  }
}
