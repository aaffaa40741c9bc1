package csgrid.cloud.server.api.files;

import java.util.List;

/**
 * The files that a command wrote, in the order of their paths. Folders and links are left out.
 *
 * @param total how many there are. It is more than the files if the limit cut them short
 */
public record FileList(List<File> files, long total) {
  /** Which of a command's files are meant. */
  public enum Part {
    /** What an ended command made or changed. */
    OUTPUTS,
    /** Its latest whole checkpoint, also while it runs. */
    CHECKPOINT
  }

  /** One file, by its path in the project. */
  public record File(String path, long size, int mode, long modifiedMillis) {}
}
