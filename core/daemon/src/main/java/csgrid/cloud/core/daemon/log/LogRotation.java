package csgrid.cloud.core.daemon.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.FileAppender;
import ch.qos.logback.core.rolling.RollingPolicy;
import ch.qos.logback.core.rolling.RolloverFailure;
import ch.qos.logback.core.rolling.TriggeringPolicyBase;
import ch.qos.logback.core.rolling.helper.CompressionMode;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;

/**
 * Moves a full log to NAME.1, and older ones along. Logback's own policies look at the size only
 * once a minute, and take a folder's brackets and percent signs for a pattern.
 */
final class LogRotation extends TriggeringPolicyBase<ILoggingEvent> implements RollingPolicy {
  private static final int OLD_FILES = 5;

  private final Path file;
  private final long fullBytes;

  LogRotation(Path file, long fullBytes) {
    this.file = file;
    this.fullBytes = fullBytes;
  }

  @Override
  public boolean isTriggeringEvent(File active, ILoggingEvent event) {
    return active.length() >= fullBytes;
  }

  @Override
  public void rollover() {
    try {
      for (int age = OLD_FILES - 1; age >= 0; age--) {
        if (Files.exists(aged(age))) {
          Files.move(aged(age), aged(age + 1), StandardCopyOption.REPLACE_EXISTING);
        }
      }
      PrivateFiles.file(file);
    } catch (IOException e) {
      throw new RolloverFailure("Cannot rotate " + file, e);
    }
  }

  @Override
  public String getActiveFileName() {
    return file.toString();
  }

  @Override
  public CompressionMode getCompressionMode() {
    return CompressionMode.NONE;
  }

  @Override
  public void setParent(FileAppender<?> appender) {}

  private Path aged(int age) {
    return age == 0 ? file : Paths.get(file + "." + age);
  }
}
