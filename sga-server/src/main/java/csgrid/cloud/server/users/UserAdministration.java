package csgrid.cloud.server.users;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.server.accounts.Account;
import csgrid.cloud.server.accounts.AccountList;
import csgrid.cloud.server.accounts.AuditPage;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.SavedUser;
import csgrid.cloud.server.accounts.Tokens;
import csgrid.cloud.server.accounts.Usage;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.tls.ServerKey;
import csgrid.cloud.server.users.UserFile.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds, changes and revokes users for one caller, and records it. */
public final class UserAdministration implements UserService {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.@+-]{0,39}");

  private final Caller caller;
  private final ServerFolder folder;
  private final UserFile users;
  private final AuditLog audit;
  private final Meter meter;
  private final @Nullable String url;

  /** Tells what a user has used. */
  interface Meter {
    Account accountOf(User user) throws IOException, ServiceException;
  }

  UserAdministration(
      Caller caller,
      ServerFolder folder,
      UserFile users,
      AuditLog audit,
      Meter meter,
      @Nullable String url) {
    this.url = url;
    this.caller = caller;
    this.folder = folder;
    this.users = users;
    this.audit = audit;
    this.meter = meter;
  }

  /** For the owner of a folder in which no server runs. Nothing is known of use then. */
  public static UserService offline(ServerFolder folder) throws IOException, ServiceException {
    Path ran = folder.lastRun();
    if (Files.exists(ran) && !Files.getOwner(Path.of("/proc/self")).equals(Files.getOwner(ran))) {
      // The server could not read the private files that this account would write.
      throw new ServiceException(
          Kind.REFUSED,
          "The server is stopped, and %s belongs to %s. Run this as that account"
              .formatted(folder.path(), Files.getOwner(ran)));
    }
    folder.prepare();
    return new UserAdministration(
        Caller.OWNER,
        folder,
        new UserFile(folder),
        new AuditLog(folder, Clock.systemUTC()),
        user -> new Account(user, Usage.NONE, null),
        null);
  }

  @Override
  public Account me() throws ServiceException {
    return ServiceCall.run(() -> meter.accountOf(users.named(caller.name()).orElseThrow()));
  }

  @Override
  public AccountList list() throws ServiceException {
    caller.requireAdmin("list the users");
    return ServiceCall.run(
        () -> {
          List<Account> accounts = new ArrayList<>();
          for (User user : users.all()) {
            accounts.add(meter.accountOf(user));
          }
          return new AccountList(accounts);
        });
  }

  @Override
  public SavedUser add(NewUser wanted) throws ServiceException {
    String name = wanted.name();
    return save(
        "add user",
        name,
        true,
        (all, hash) -> {
          checkNewName(name, all);
          Entry old = all.get(name);
          User fresh =
              old != null && old.user().owner()
                  ? old.user()
                  : new User(name, false, false, false, List.of(), List.of(), Limits.USUAL);
          UserChange change = wanted.settings();
          return new Entry(
              changed(fresh, change, Boolean.TRUE.equals(change.admin()), false), hash);
        });
  }

  @Override
  public SavedUser change(String name, UserChange change) throws ServiceException {
    return save(
        "set user",
        name,
        change.newToken(),
        (all, hash) -> {
          Entry old = existing(name, all);
          boolean admin = requireNonNullElse(change.admin(), old.user().admin());
          return new Entry(
              changed(old.user(), change, admin, old.user().revoked() && hash == null),
              hash == null ? old.tokenHash() : hash);
        });
  }

  @Override
  public SavedUser revoke(String name) throws ServiceException {
    return save(
        "revoke user",
        name,
        false,
        (all, hash) -> {
          User old = existing(name, all).user();
          return new Entry(changed(old, UserChange.NONE, old.admin(), !old.owner()), null);
        });
  }

  @Override
  public AuditPage audit(int limit) throws ServiceException {
    caller.requireAdmin("read the record of who did what");
    return ServiceCall.run(() -> new AuditPage(audit.latest(limit)));
  }

  private interface Edit {
    Entry apply(Map<String, Entry> all, @Nullable String newHash)
        throws IOException, ServiceException;
  }

  private SavedUser save(String action, String name, boolean newToken, Edit edit)
      throws ServiceException {
    return audit.recording(
        caller,
        action,
        name,
        () -> {
          caller.requireAdmin("manage users");
          String token = newToken ? Tokens.next(ServerKey.of(folder).getPublic()) : null;
          String hash = token == null ? null : Tokens.hash(token);
          return new SavedUser(users.update(all -> edit.apply(all, hash)), token, url);
        },
        saved -> describe(saved.user()) + (newToken ? ", with a new token" : ""));
  }

  /** Names all that the user may now do, in the words of {@code sga user set}. */
  private static String describe(User user) {
    Limits limits = user.limits();
    StringJoiner text = new StringJoiner(" ").add(user.name());
    BiConsumer<String, @Nullable Object> option =
        (name, value) -> {
          if (value != null) {
            text.add(name + " " + value);
          }
        };
    if (user.admin()) {
      text.add("--admin");
    }
    option.accept("--daily-budget", limits.dailyBudget());
    option.accept("--monthly-budget", limits.monthlyBudget());
    option.accept("--max-queued", limits.maxQueued());
    option.accept("--max-stored", limits.maxStoredBytes());
    option.accept("--max-requests", limits.requestsPerSecond());
    user.folders().forEach(folder -> option.accept("--folder", folder));
    user.urls().forEach(prefix -> option.accept("--url", prefix));
    return text.toString();
  }

  private User changed(User old, UserChange change, boolean admin, boolean revoked)
      throws IOException, ServiceException {
    List<String> folders = new ArrayList<>();
    List<String> urls = requireNonNullElse(change.urls(), old.urls());
    for (String granted : requireNonNullElse(change.folders(), old.folders())) {
      folders.add(old.folders().contains(granted) ? granted : realFolder(granted));
    }
    try {
      urls.forEach(UrlPrefix::parse);
    } catch (IllegalArgumentException e) {
      throw new ServiceException(Kind.INVALID, "--url: " + e.getMessage(), e);
    }
    return new User(
        old.name(),
        admin,
        old.owner(),
        revoked,
        folders.stream().distinct().toList(),
        urls.stream().distinct().toList(),
        requireNonNullElse(change.limits(), old.limits()));
  }

  private String realFolder(String text) throws IOException, ServiceException {
    if (!text.startsWith("/") || text.indexOf('\0') >= 0 || !Files.isDirectory(Path.of(text))) {
      throw new ServiceException(
          Kind.INVALID,
          "--folder "
              + text
              + " is not a folder on the server. Give the whole path of one that exists");
    }
    Path real = Path.of(text).toRealPath();
    Path own = folder.path().toRealPath();
    if (own.startsWith(real) || real.startsWith(own)) {
      throw new ServiceException(
          Kind.INVALID,
          "--folder %s overlaps the server's own folder %s, which holds its keys and everyone's output. Grant a folder beside it"
              .formatted(text, own));
    }
    return real.toString();
  }

  private static void checkNewName(String name, Map<String, Entry> all) throws ServiceException {
    if (!NAME.matcher(name).matches()) {
      throw new ServiceException(
          Kind.INVALID,
          "'%s' cannot name a user. Use up to 40 letters, digits and _.@+-, with a letter or digit first"
              .formatted(name));
    }
    for (Entry other : all.values()) {
      String taken = other.user().name();
      if (taken.equals(name) ? other.tokenHash() != null : taken.equalsIgnoreCase(name)) {
        throw new ServiceException(
            Kind.REFUSED,
            "The user %s exists. 'sga user set %s --new-token' replaces their token"
                .formatted(taken, taken));
      }
    }
  }

  private static Entry existing(String name, Map<String, Entry> all) throws ServiceException {
    Entry entry = all.get(name);
    if (entry == null) {
      throw new ServiceException(
          Kind.NOT_FOUND, "There is no user '" + name + "'. 'sga user list' names them");
    }
    return entry;
  }
}
