package csgrid.cloud.executor.attempt;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Outcome;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which attempts this node has taken and how they ended, a file for each. A file's existence alone
 * says "never run this again", so only its name has to reach the disk before an order is settled.
 */
public final class AttemptRecords {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptRecords.class);
  private static final Pattern KEY = Pattern.compile("[A-Za-z0-9-]{1,200}");

  /** All that the record of an attempt holds while it waits for room. */
  private static final byte[] WAITING = {'w'};

  /** Far longer than an order can be on its way. */
  private static final Duration LIFE = Duration.ofDays(14);

  /** So many would fill a disk. Beyond them, a record lasts twice as long as a message does. */
  private static final int MANY = 100_000;

  private static final Duration LIFE_AMONG_MANY = Duration.ofHours(2);

  private final Path folder;

  /** Outcomes that a full or failing disk would not take. */
  private final Map<String, Outcome> unwritten = new ConcurrentHashMap<>();

  public AttemptRecords(Path folder) {
    this.folder = folder;
  }

  static boolean isKey(String text) {
    return KEY.matcher(text).matches();
  }

  /** It is on the disk after the next {@link #sync}. */
  public void take(String key, boolean waits) throws IOException {
    Files.write(folder.resolve(key), waits ? WAITING : new byte[0], CREATE_NEW);
  }

  void sync() throws IOException {
    DurableFiles.sync(folder);
  }

  /** If a crash loses this, the attempt is given back rather than failed, which is as safe. */
  void begin(String key) {
    try {
      Files.write(folder.resolve(key), new byte[0]);
    } catch (IOException e) {
      LOG.warn("Cannot record the start of attempt {}: {}", key, e.toString());
    }
  }

  boolean wasWaiting(String key) throws IOException {
    return Arrays.equals(Files.readAllBytes(folder.resolve(key)), WAITING);
  }

  public void end(String key, Outcome outcome) {
    byte[] bytes = Messages.encode(outcome);
    // Emptying the file first would make ext4 write it out at once.
    try (RandomAccessFile record = new RandomAccessFile(folder.resolve(key).toFile(), "rw")) {
      record.write(bytes);
      if (record.length() > bytes.length) {
        record.setLength(bytes.length);
      }
    } catch (IOException e) {
      LOG.warn("Cannot record the end of attempt {}: {}", key, e.toString());
      unwritten.put(key, outcome);
    }
  }

  /** Empty if the attempt is unknown, has not ended, or its record was torn by a crash. */
  public Optional<Outcome> outcome(String key) {
    Path record = folder.resolve(key);
    try {
      if (!unwritten.containsKey(key) && record.toFile().length() > WAITING.length) {
        return Optional.of(Messages.decode(Files.readAllBytes(record), Outcome.class));
      }
    } catch (IOException e) {
      LOG.warn("Cannot read the record {}: {}", record, e.getMessage());
    }
    return Optional.ofNullable(unwritten.get(key));
  }

  public List<String> unended() throws IOException {
    return keys().stream().filter(key -> outcome(key).isEmpty()).toList();
  }

  public void forgetOld(Instant now) throws IOException {
    List<String> keys = keys();
    Instant limit = now.minus(keys.size() > MANY ? LIFE_AMONG_MANY : LIFE);
    for (String key : keys) {
      Path record = folder.resolve(key);
      if (Files.getLastModifiedTime(record).toInstant().isBefore(limit)
          && outcome(key).isPresent()) {
        Files.delete(record);
      }
    }
  }

  private List<String> keys() throws IOException {
    return FileTrees.list(folder).stream()
        .map(record -> record.getFileName().toString())
        .filter(AttemptRecords::isKey)
        .toList();
  }
}
