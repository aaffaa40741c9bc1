package csgrid.cloud.server.users;

import csgrid.cloud.server.accounts.Amounts;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.ApiLimits;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.TallyRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Applies users' limits to the commands that they already have. */
public final class LimitedWork implements Budgets.UserWork {
  private final Function<String, CommandService> services;
  private final ToLongFunction<String> storedBytes;
  private final AuditLog audit;

  /** {@code services} gives the service as one user sees it. */
  public LimitedWork(
      Function<String, CommandService> services,
      ToLongFunction<String> storedBytes,
      AuditLog audit) {
    this.services = services;
    this.storedBytes = storedBytes;
    this.audit = audit;
  }

  @Override
  public Optional<String> lackOfRoom(User user) throws ServiceException {
    Long most = user.limits().maxStoredBytes();
    if (most == null
        || services.apply(user.name()).tally(new TallyRequest(Selection.ALL, 0, 0)).open() == 0
        || storedBytes.applyAsLong(user.name()) <= most) {
      return Optional.empty();
    }
    return Optional.of(
        "%s has stored more than the limit of %s. Fetch the results with 'sga fetch', or ask an administrator to raise --max-stored"
            .formatted(user.name(), Amounts.size(most)));
  }

  @Override
  public void cancelRunning(String user, String reason) throws ServiceException {
    CommandService own = services.apply(user);
    List<String> running =
        own.status().sgas().stream()
            .flatMap(sga -> sga.machines().stream())
            .flatMap(machine -> machine.commands().stream())
            .distinct()
            .limit(ApiLimits.IDS_PER_CALL)
            .toList();
    Affected affected = running.isEmpty() ? null : own.cancel(Selection.of(running));
    if (affected != null && affected.commands().stream().anyMatch(Affected.Entry::changed)) {
      audit.append("", "cancel", CallerCommands.describe(affected) + ", since " + reason, null);
    }
  }
}
