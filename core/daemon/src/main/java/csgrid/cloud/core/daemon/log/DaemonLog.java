package csgrid.cloud.core.daemon.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.spi.FilterReply;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.settings.JournalName;
import csgrid.cloud.settings.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * The SGA's log. In CSGrid, Logback lives in the SGA's own class loader, so the host's logging is
 * untouched. The SGAs of one {@code sga serve} share it. Each of their files leaves out what the
 * threads of another SGA say.
 */
public final class DaemonLog implements AutoCloseable {
  /** Takes the level names of both {@code java.util.logging} and Logback. */
  public static final ValueType<Level> LEVEL =
      new ValueType<>(
          "a level such as SEVERE, WARNING, INFO or FINE", Level.INFO, DaemonLog::parseLevel);

  private static final String OURS = "csgrid.cloud";
  private static final String SPEAKER = "sga";
  private static final long FILE_BYTES = 20 << 20;

  /** A message's further lines are indented, so that a user's text cannot pass for an entry. */
  private static final String PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}:"
          + " %replace(%replace(%msg){'[\\p{Cc}&&[^\\n\\t]]','?'}){'(\\n)','$1    '}%n";

  private final LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();

  private final OutputStreamAppender<ILoggingEvent> appender;

  /** With no folder, the log goes to standard error. */
  public DaemonLog(String sga, @Nullable Path folder, Level level) throws IOException {
    this(sga, folder, level, FILE_BYTES);
  }

  DaemonLog(String sga, @Nullable Path folder, Level level, long fileBytes) throws IOException {
    appender =
        folder == null ? toStandardError() : toFile(folder, JournalName.stem(sga), fileBytes);
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(context);
    encoder.setCharset(UTF_8);
    encoder.setPattern(PATTERN);
    encoder.start();
    if (folder != null) {
      appender.addFilter(new OwnEntries(sga));
    }
    appender.setContext(context);
    appender.setEncoder(encoder);
    appender.start();
    // Only ours: the SDKs log expected answers as errors, and we log what they throw.
    Logger ours = context.getLogger(OURS);
    if (ours.getAppender(appender.getName()) == null) {
      ours.addAppender(appender);
    }
    ours.setLevel(level);
  }

  /** Until it is closed, this thread speaks for an SGA. The pools that it makes always will. */
  public static MDC.MDCCloseable speakFor(String sga) {
    return MDC.putCloseable(SPEAKER, sga);
  }

  @Override
  public void close() {
    context.getLogger(OURS).detachAppender(appender);
    appender.stop();
  }

  private static OutputStreamAppender<ILoggingEvent> toStandardError() {
    ConsoleAppender<ILoggingEvent> appender = new ConsoleAppender<>();
    appender.setTarget("System.err");
    appender.setName("stderr");
    return appender;
  }

  private static OutputStreamAppender<ILoggingEvent> toFile(
      Path folder, String stem, long fileBytes) throws IOException {
    Path file = folder.resolve(stem + ".log");
    try {
      // The folder may be the host's own.
      if (!Files.isDirectory(folder)) {
        PrivateFiles.folder(folder);
      }
      PrivateFiles.file(file);
    } catch (IOException e) {
      throw new IOException(
          "Cannot write the log " + file + ". Set csbase_log_path to a writable folder", e);
    }
    RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
    appender.setFile(file.toString());
    appender.setName(file.toString());
    LogRotation rotation = new LogRotation(file, fileBytes);
    rotation.start();
    appender.setRollingPolicy(rotation);
    return appender;
  }

  private static Level parseLevel(String text) {
    switch (text.toUpperCase(Locale.ROOT)) {
      case "SEVERE":
        return Level.ERROR;
      case "WARNING":
        return Level.WARN;
      case "CONFIG":
        return Level.INFO;
      case "FINE":
      case "FINER":
      case "FINEST":
        return Level.DEBUG;
      default:
        return Optional.ofNullable(Level.toLevel(text, null))
            .orElseThrow(IllegalArgumentException::new);
    }
  }

  private static final class OwnEntries extends Filter<ILoggingEvent> {
    private final String name;

    OwnEntries(String name) {
      this.name = name;
    }

    @Override
    public FilterReply decide(ILoggingEvent entry) {
      return entry.getMDCPropertyMap().getOrDefault(SPEAKER, name).equals(name)
          ? FilterReply.NEUTRAL
          : FilterReply.DENY;
    }
  }
}
