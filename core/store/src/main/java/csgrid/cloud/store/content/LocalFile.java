package csgrid.cloud.store.content;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.FileStatus;
import csgrid.cloud.files.disk.OpenFolders;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.store.format.StoreException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;

/** A local file, folder or link as it was when it was found. */
public final class LocalFile {
  /** Decides what becomes of a file that cannot be taken: throwing ends the whole copy. */
  public interface Faults {
    void accept(Path file, IOException fault) throws IOException;

    default void special(Path file) throws IOException {
      accept(
          file,
          new StoreException(
              "it is a FIFO, socket or device, and only files, folders and links are copied"));
    }
  }

  public static final Faults FAIL =
      (file, fault) -> {
        throw LocalFiles.naming("read", file, fault);
      };

  /** The file is being written. */
  public static final class ChangedException extends IOException {
    private static final long serialVersionUID = 1L;

    ChangedException() {
      super("it changed while it was read; copy it when its writer has finished");
    }
  }

  /** For comparing and showing. */
  public final Path file;

  public final RealPath real;
  public final Entry entry;
  public final FileStatus status;
  private final boolean mayGrow;

  LocalFile(RealPath real, Entry entry, FileStatus status, boolean mayGrow) {
    this.file = real.path();
    this.real = real;
    this.entry = entry;
    this.status = status;
    this.mayGrow = mayGrow;
  }

  /** Fills an array with part of the file, which must still be as it was found. */
  byte[] read(long offset, byte[] into) throws IOException {
    return real.inFolder(here -> read(here, offset, into));
  }

  public byte[] readWhole() throws IOException {
    return read(0, new byte[(int) entry.size()]);
  }

  /** The same, for one of many files. */
  byte[] readWhole(OpenFolders folders) throws IOException {
    try {
      return read(folders.reach(real), 0, new byte[(int) entry.size()]);
    } catch (IOException e) {
      throw FileFaults.named(e);
    }
  }

  private byte[] read(Path here, long offset, byte[] into) throws IOException {
    // Opening a FIFO that has taken its place would wait for a writer.
    if (!FileStatus.of(here).isFile()) {
      throw new ChangedException();
    }
    try {
      LocalFiles.read(here, offset, into);
    } catch (EOFException shorter) {
      throw new ChangedException();
    }
    if (!mayGrow && !status.isSameAs(FileStatus.of(here))) {
      throw new ChangedException();
    }
    return into;
  }

  /** The same file, to be read up to its present size even if it is being written. */
  public LocalFile tolerant() {
    return new LocalFile(real, entry, status, true);
  }
}
