package csgrid.cloud.files.disk;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** Puts the file system's faults in words. */
public final class FileFaults {
  private FileFaults() {}

  /** The same fault, with real names for the paths of {@link Handle}s, which must still be open. */
  public static IOException named(IOException fault) {
    if (!(fault instanceof FileSystemException)) {
      return fault;
    }
    FileSystemException old = (FileSystemException) fault;
    String file = Descriptors.named(String.valueOf(old.getFile()));
    String other = old.getOtherFile() == null ? null : Descriptors.named(old.getOtherFile());
    if (old.getFile() == null || file.equals(old.getFile())) {
      return fault;
    } else if (fault instanceof NoSuchFileException) {
      return new NoSuchFileException(file, other, old.getReason());
    } else if (fault instanceof AccessDeniedException) {
      return new AccessDeniedException(file, other, old.getReason());
    } else if (fault instanceof FileAlreadyExistsException) {
      return new FileAlreadyExistsException(file, other, old.getReason());
    } else if (fault instanceof DirectoryNotEmptyException) {
      return new DirectoryNotEmptyException(file);
    } else if (fault instanceof NotDirectoryException) {
      return new NotDirectoryException(file);
    }
    return new FileSystemException(file, other, old.getReason());
  }

  /** The JDK's commonest faults carry nothing but the file's name. */
  public static String describe(Exception fault) {
    if (fault instanceof NoSuchFileException) {
      return "'" + fault.getMessage() + "' does not exist";
    } else if (fault instanceof AccessDeniedException) {
      return "permission is denied on '" + fault.getMessage() + "'";
    } else if (fault instanceof FileAlreadyExistsException) {
      return "'" + fault.getMessage() + "' is in the way";
    } else if (fault instanceof DirectoryNotEmptyException) {
      return "'" + fault.getMessage() + "' is not empty";
    } else if (fault instanceof NotDirectoryException) {
      return "'" + fault.getMessage() + "' is not a folder";
    }
    return fault.getMessage() == null ? fault.toString() : fault.getMessage();
  }
}
