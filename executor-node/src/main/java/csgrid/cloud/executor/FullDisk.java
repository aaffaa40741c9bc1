package csgrid.cloud.executor;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Recognises a full disk, and puts it in words for the user. */
final class FullDisk {
  static final String ADVICE = "Use machines with a larger disk, or run fewer commands on each.";
  static final String AT_THE_END =
      "The node's disk was full when the command ended, so its files and logs may be cut short. "
          + ADVICE;

  /** A write that failed can leave a little space unused. */
  private static final long NEARLY_NOTHING_BYTES = 1 << 20;

  private FullDisk() {}

  /** Java gives only the system's text, which is English in the executor's locale. */
  static boolean caused(Throwable fault) {
    String message = String.valueOf(fault.getMessage());
    return message.endsWith("No space left on device")
        || message.endsWith("Disk quota exceeded")
        || (fault.getCause() != null && caused(fault.getCause()));
  }

  /** The fault as one that is not worth repeating on this node. */
  static FileSystemException explain(IOException fault) {
    FileSystemException lasting =
        new FileSystemException(
            null, null, "the node's disk is full (" + fault.getMessage() + "). " + ADVICE);
    lasting.initCause(fault);
    return lasting;
  }

  static boolean holds(Path folder) {
    File place = folder.toFile();
    return place.getUsableSpace() < NEARLY_NOTHING_BYTES && place.getTotalSpace() > 0;
  }
}
