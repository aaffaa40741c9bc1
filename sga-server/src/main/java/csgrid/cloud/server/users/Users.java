package csgrid.cloud.server.users;

import csgrid.cloud.core.daemon.OpenBackend;
import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.server.accounts.Account;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.Usage;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.RemoteResults;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.service.LocalService;
import csgrid.cloud.server.sga.SgaRegistry;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A running server's users. It tells who holds a token, and gives each caller their services. */
public final class Users implements AutoCloseable {
  private final ServerFolder folder;
  private final UserFile file;
  private final Uploads uploads;
  private final LocalService service;
  private final AuditLog audit;
  private final Budgets budgets;
  private final QueueLimit queue;
  private volatile @Nullable String url;
  private volatile @Nullable String ownersLink;

  public Users(
      ServerFolder folder, UserFile file, Uploads uploads, LocalService service, SgaRegistry sgas)
      throws IOException {
    this.folder = folder;
    this.file = file;
    this.uploads = uploads;
    this.service = service;
    audit = new AuditLog(folder, Clock.systemUTC());
    queue = new QueueLimit(file, service);
    budgets =
        new Budgets(
            file,
            () ->
                sgas.all().stream()
                    .flatMap(sga -> sga.opened().stream())
                    .map(OpenBackend::backend)
                    .toList(),
            new LimitedWork(service::forUser, uploads::storedBytes, audit),
            new Overruns(folder),
            Clock.systemUTC());
  }

  /** Call it once the SGAs are open, and before they start. */
  public void start() throws IOException, ServiceException {
    budgets.start();
  }

  /** Call it once the SGAs have started, and so know what their running commands have cost. */
  public void watchOverruns() {
    budgets.watchOverruns();
  }

  /** Lets callers be told where the server and its console are. */
  public void listenAt(String address, String linkForOwner) {
    ownersLink = linkForOwner;
    url = address;
  }

  /** The owner's own token is not among these. */
  public Optional<Caller> holderOf(String token) throws IOException {
    return file.withToken(token).map(user -> new Caller(user.name(), user.admin(), false));
  }

  public Limits limitsOf(Caller caller) throws IOException {
    return file.limitsOf(caller.name());
  }

  public CommandService commands(Caller caller) {
    return new CallerCommands(caller, visibleTo(caller), this, queue, audit);
  }

  public RemoteResults results(Caller caller) {
    return visibleTo(caller);
  }

  public UserService administration(Caller caller) {
    return new UserAdministration(
        caller, folder, file, audit, user -> account(user, budgets.current()), url);
  }

  /** Applies a changed budget now, and not at the next round. */
  public void enforceBudgets() throws IOException, ServiceException {
    budgets.enforce();
  }

  public AuditLog audit() {
    return audit;
  }

  @Override
  public void close() {
    budgets.close();
  }

  List<String> notesFor(Caller caller) throws IOException, ServiceException {
    List<String> notes = new ArrayList<>();
    if (url != null) {
      notes.add("Console: " + (caller.owner() ? ownersLink : url + "/"));
    }
    User user = file.named(caller.name()).orElseThrow();
    if (!user.limits().equals(Limits.NONE)) {
      notes.addAll(account(user, budgets.recent()).whatIsLeft());
    }
    return notes;
  }

  private LocalService visibleTo(Caller caller) {
    return caller.admin() ? service : service.forUser(caller.name());
  }

  private Account account(User user, Budgets.Spending spent) throws IOException, ServiceException {
    String name = user.name();
    Usage usage =
        new Usage(
            spent.today(name), spent.month(name), queue.open(name), uploads.storedBytes(name));
    String held =
        spent
            .allowanceOf(user)
            .filter(left -> left.left() <= 0)
            .map(Allowance::whyWaiting)
            .orElse(null);
    return new Account(user, usage, held);
  }
}
