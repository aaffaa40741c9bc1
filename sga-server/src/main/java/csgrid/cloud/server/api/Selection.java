package csgrid.cloud.server.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some commands: those that meet every condition that is given.
 *
 * @param ids of commands and sweeps, whole or as four or more letters from after the dot
 * @param openAt a value of the status's {@code now} at which they had been submitted and had not
 *     ended
 */
public record Selection(
    @Nullable List<String> ids,
    @Nullable State state,
    @Nullable Long openAt,
    @Nullable Search search) {
  public Selection {
    ids = ids == null ? null : List.copyOf(ids);
  }

  public Selection(@Nullable List<String> ids, @Nullable State state, @Nullable Long openAt) {
    this(ids, state, openAt, null);
  }

  public static final Selection ALL = new Selection(null, null, null);

  /** A group of phases. */
  public enum State {
    OPEN,
    ENDED,
    SUCCEEDED,
    /** Ended with a code other than 0, lost or unfetched, but not cancelled or blocked. */
    FAILED,
    CANCELLED,
    BLOCKED,
    /** Unfetched, or owed to a remote client. */
    UNFETCHED
  }

  public static Selection of(List<String> ids) {
    return new Selection(ids, null, null);
  }

  public Selection only(State wanted) {
    return new Selection(ids, wanted, openAt, search);
  }

  public Selection matching(Search wanted) {
    return new Selection(ids, state, openAt, wanted);
  }
}
