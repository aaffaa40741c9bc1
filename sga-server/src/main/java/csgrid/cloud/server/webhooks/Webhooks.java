package csgrid.cloud.server.webhooks;

import csgrid.cloud.core.Threads;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.bodies.Webhook;
import csgrid.cloud.server.client.ServerFolder;
import csgrid.cloud.server.users.Caller;
import csgrid.cloud.server.users.UrlPrefix;
import csgrid.cloud.text.Printable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The webhooks that are due, one file each, so that a restart loses none. It is thread-safe. */
public final class Webhooks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);
  private static final int THREADS = 4;
  private static final int MOST_PER_USER = 1_000;
  private static final int LONGEST_URL = 2_000;
  private static final int TIMEOUT_MILLIS = 10_000;
  private static final long FIRST_PAUSE_MILLIS = 1_000;

  /** Each pause is twice the one before, so these last about a day and a half. */
  private static final int MOST_TRIES = 18;

  private final Path folder;
  private final List<UrlPrefix> allowed;
  private final Consumer<String> events;
  private final Threads threads = new Threads("webhooks", THREADS);
  private final Map<Path, Hook> due = new ConcurrentHashMap<>();
  private final Set<Path> sending = ConcurrentHashMap.newKeySet();
  private volatile @Nullable CommandService service;

  record Hook(int version, String user, String id, URI url) {}

  /**
   * What an address is sent.
   *
   * @param text the same in a sentence, which chat services show
   */
  record Notice(String id, String user, String result, Tally commands, String text) {}

  public Webhooks(ServerFolder server, List<UrlPrefix> allowed, Consumer<String> events)
      throws IOException {
    this.folder = PrivateFiles.folder(server.state().resolve("webhooks"));
    this.allowed = allowed;
    this.events = events;
    for (Path file : FileTrees.list(folder)) {
      if (file.toString().endsWith(".json")) {
        ServerFolder.read(file, Hook.class).ifPresent(hook -> due.put(file, hook));
      }
    }
  }

  /** Sends what became due while no server ran. */
  public void start(CommandService everyonesCommands) {
    service = everyonesCommands;
    due.keySet().forEach(this::examine);
  }

  /** {@code commands} is the caller's own view, so they can watch only what they can see. */
  public Webhook add(Caller caller, CommandService commands, Webhook wanted)
      throws IOException, ServiceException {
    URI url = check(wanted.url());
    if (due.values().stream().filter(hook -> hook.user.equals(caller.name())).count()
        >= MOST_PER_USER) {
      throw new ServiceException(
          Kind.REFUSED, "At most " + MOST_PER_USER + " of your webhooks can wait at a time");
    } else if (wanted.id() == null) {
      return wanted;
    }
    List<String> sweeps = count(commands, wanted.id()).sweeps();
    String id = sweeps.isEmpty() ? commands.command(wanted.id()).id() : sweeps.get(0);
    Hook hook = new Hook(ServerFolder.VERSION, caller.name(), id, url);
    Path file = folder.resolve(DigestUtils.sha256Hex(id + " " + url) + ".json");
    ServerFolder.write(file, hook);
    due.put(file, hook);
    examine(file);
    return new Webhook(wanted.url(), id);
  }

  /** Hears that a submission's last command has ended. It does not block. */
  public void ended(String id) {
    due.forEach(
        (file, hook) -> {
          if (hook.id.equals(id)) {
            examine(file);
          }
        });
  }

  @Override
  public void close() {
    threads.end();
  }

  private URI check(String text) throws ServiceException {
    try {
      URI url = new URI(text);
      if (text.length() <= LONGEST_URL && isAllowed(url)) {
        return url;
      }
    } catch (URISyntaxException e) {
      throw new ServiceException(Kind.INVALID, "The webhook is not a URL: " + e.getReason(), e);
    }
    throw new ServiceException(
        Kind.FORBIDDEN,
        "The server may not call that webhook. An administrator can allow it with 'sga serve"
            + " --allow-webhook URL'");
  }

  private boolean isAllowed(URI url) {
    return allowed.stream().anyMatch(prefix -> prefix.covers(url));
  }

  private void examine(Path file) {
    threads.run(() -> attempt(file, 1));
  }

  private void attempt(Path file, int tries) {
    Hook hook = due.get(file);
    CommandService commands = service;
    if (hook == null || commands == null) {
      return;
    }
    try {
      Tally tally = count(commands, hook.id);
      if (tally.open() > 0 || !sending.add(file)) {
        return;
      } else if (isAllowed(hook.url) && due.containsKey(file)) {
        post(hook, tally);
      }
      forget(file);
    } catch (IOException | ServiceException e) {
      boolean expired = e instanceof ServiceException fault && fault.kind() == Kind.NOT_FOUND;
      if (expired || tries == MOST_TRIES) {
        // The rest of a webhook's address is often its password.
        events.accept("Gave up telling %s of the end of %s".formatted(hook.url.getHost(), hook.id));
        forget(file);
      } else {
        LOG.info("Try {} at telling {} of {} failed", tries, hook.url.getHost(), hook.id);
        sending.remove(file);
        threads.runAfter(FIRST_PAUSE_MILLIS << (tries - 1), () -> attempt(file, tries + 1));
      }
    }
  }

  private void forget(Path file) {
    due.remove(file);
    sending.remove(file);
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.warn("The webhook in {} will be sent again after a restart", file, e);
    }
  }

  private static Tally count(CommandService commands, String id) throws ServiceException {
    return commands.tally(new TallyRequest(Selection.of(List.of(id)), 0, 0));
  }

  private static void post(Hook hook, Tally tally) throws IOException {
    String text =
        "%s has ended: %d of %s succeeded"
            .formatted(hook.id, tally.succeeded(), Printable.count(tally.total(), "command"));
    String result = tally.succeeded() == tally.total() ? "succeeded" : "failed";
    byte[] body =
        ApiJson.MAPPER.writeValueAsBytes(new Notice(hook.id, hook.user, result, tally, text));
    HttpURLConnection http = (HttpURLConnection) hook.url.toURL().openConnection();
    try {
      // A redirect could lead to an address that is not allowed.
      http.setInstanceFollowRedirects(false);
      http.setConnectTimeout(TIMEOUT_MILLIS);
      http.setReadTimeout(TIMEOUT_MILLIS);
      http.setDoOutput(true);
      http.setRequestProperty("Content-Type", "application/json");
      http.setFixedLengthStreamingMode(body.length);
      try (OutputStream out = http.getOutputStream()) {
        out.write(body);
      }
      if (http.getResponseCode() / 100 != 2) {
        throw new IOException("It answered " + http.getResponseCode());
      }
    } finally {
      http.disconnect();
    }
  }
}
