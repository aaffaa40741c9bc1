package csgrid.cloud.server.users;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.accounts.AuditEntry;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.client.ServerFolder;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.input.ReversedLinesFileReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The record of who did what: a file of JSON lines for each month. It is thread-safe. */
public final class AuditLog {
  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final int MOST_ENTRIES = 10_000;
  private static final int LONGEST_TEXT = 1_000;
  private static final Duration BETWEEN_REFUSALS = Duration.ofSeconds(1);

  private final Path folder;
  private final Clock clock;
  private final Map<List<String>, Instant> lastRefusals = new HashMap<>();

  public AuditLog(ServerFolder server, Clock clock) throws IOException {
    this.folder = PrivateFiles.folder(server.state().resolve("audit"));
    this.clock = clock;
  }

  /** Does some work and records it, or records that the caller was not allowed to. */
  public <T> T recording(
      Caller caller, String action, String subject, ServiceCall<T> work, Function<T, String> detail)
      throws ServiceException {
    try {
      T result = ServiceCall.run(work);
      append(caller.name(), action, detail.apply(result), null);
      return result;
    } catch (ServiceException e) {
      if (e.kind() == Kind.FORBIDDEN) {
        refused(caller.name(), action, subject, String.valueOf(e.getMessage()));
      }
      throw e;
    }
  }

  /** A flood of one refusal is recorded once a second, so that it cannot fill the disk. */
  public synchronized void refused(String user, String action, String detail, String reason) {
    Instant now = clock.instant();
    Instant last = lastRefusals.get(List.of(user, action));
    if (last == null || !now.isBefore(last.plus(BETWEEN_REFUSALS))) {
      lastRefusals.put(List.of(user, action), now);
      append(user, action, detail, shortened(reason));
    }
  }

  List<AuditEntry> latest(int limit) throws IOException, ServiceException {
    if (limit < 1 || limit > MOST_ENTRIES) {
      throw new ServiceException(
          Kind.INVALID,
          "The limit must lie between 1 and %d. The whole record is in %s"
              .formatted(MOST_ENTRIES, folder));
    }
    List<Path> months = new ArrayList<>(FileTrees.list(folder));
    months.removeIf(month -> !month.toString().endsWith(".jsonl"));
    months.sort(Comparator.reverseOrder());
    Deque<AuditEntry> entries = new ArrayDeque<>();
    for (Path month : months) {
      try (ReversedLinesFileReader lines =
          ReversedLinesFileReader.builder().setPath(month).setCharset(UTF_8).get()) {
        for (String line = lines.readLine();
            line != null && entries.size() < limit;
            line = lines.readLine()) {
          entries.addFirst(parse(line));
        }
      }
    }
    return List.copyOf(entries);
  }

  /** The work is done by now, so a full disk must not make it look undone. */
  void append(String user, String action, String detail, @Nullable String refusal) {
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    AuditEntry entry = new AuditEntry(now.toString(), user, action, shortened(detail), refusal);
    Path file = folder.resolve(YearMonth.from(now.atOffset(ZoneOffset.UTC)) + ".jsonl");
    try {
      byte[] line = (ApiJson.MAPPER.writeValueAsString(entry) + "\n").getBytes(UTF_8);
      try (OutputStream out = new FileOutputStream(PrivateFiles.file(file).toFile(), true)) {
        out.write(line);
      }
    } catch (IOException e) {
      LOG.error("Cannot record in {}: {}", file, entry, e);
    }
  }

  private static AuditEntry parse(String line) {
    try {
      return ApiJson.MAPPER.readValue(line, AuditEntry.class);
    } catch (JsonProcessingException cutByACrash) {
      return new AuditEntry("", "", "damaged entry", shortened(line), null);
    }
  }

  private static String shortened(String text) {
    return text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT) + "...";
  }
}
