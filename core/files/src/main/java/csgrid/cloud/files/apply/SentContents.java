package csgrid.cloud.files.apply;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.files.disk.SparseFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/**
 * Files' bytes between a server and its client. Each file is a run of blocks, and each block a mark
 * and its bytes, a mark alone if it is all zeros, or a mark and the reason why the file is lost.
 */
final class SentContents implements Changes.Contents {
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int DATA = 'D';
  private static final int ZEROS = 'Z';
  private static final int LOST = 'L';

  /** Bounds a request, and what a broken connection costs. */
  private static final int FILES_AT_ONCE = 1000;

  private static final int TRIES = 4;

  private final Map<TreePath, PathChange> changes;
  private final Changes.Sender sender;

  SentContents(Map<TreePath, PathChange> changes, Changes.Sender sender) {
    this.changes = changes;
    this.sender = sender;
  }

  static void send(Changes changes, List<TreePath> paths, OutputStream target) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(target));
    byte[] block = new byte[BLOCK_BYTES];
    for (TreePath path : paths) {
      long size = changes.written(path).map(file -> file.entry().size()).orElse(0L);
      try (DataInputStream in = new DataInputStream(changes.open(path, 0))) {
        for (long done = 0; done < size; done += BLOCK_BYTES) {
          int length = (int) Math.min(BLOCK_BYTES, size - done);
          in.readFully(block, 0, length);
          boolean isZero = SparseFiles.isZero(block, 0, length);
          out.write(isZero ? ZEROS : DATA);
          out.write(block, 0, isZero ? 0 : length);
        }
      } catch (Changes.LostException e) {
        out.write(LOST);
        out.writeUTF(FileFaults.describe(e));
      }
    }
    out.flush();
  }

  @Override
  public Map<TreePath, String> write(Map<TreePath, Path> targets) throws IOException {
    Map<TreePath, String> lost = new HashMap<>();
    List<TreePath> paths = new ArrayList<>(new TreeSet<>(targets.keySet()));
    int next = 0;
    int failures = 0;
    while (next < paths.size()) {
      List<TreePath> some = paths.subList(next, Math.min(paths.size(), next + FILES_AT_ONCE));
      InputStream sent = sender.send(some);
      try (DataInputStream in = new DataInputStream(new BufferedInputStream(sent))) {
        for (TreePath path : some) {
          try {
            receive(in, path, requireNonNull(targets.get(path)));
          } catch (Changes.LostException e) {
            lost.put(path, FileFaults.describe(e));
          }
          next++;
          failures = 0;
        }
      } catch (IOException e) {
        if (++failures == TRIES) {
          throw e;
        }
      }
    }
    return lost;
  }

  /** The bytes pass through a file, since they must be checked before any is given. */
  @Override
  public InputStream open(TreePath path, long offset) throws IOException {
    Path file = Files.createTempFile("sga", ".part");
    try {
      String lost = write(Collections.singletonMap(path, file)).get(path);
      if (lost != null) {
        throw new Changes.LostException(lost, null);
      }
      return Channels.newInputStream(FileChannel.open(file).position(offset));
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private void receive(DataInputStream in, TreePath path, Path target) throws IOException {
    FileVersion wanted = requireNonNull(requireNonNull(changes.get(path)).after);
    long size = wanted.entry().size();
    Files.deleteIfExists(target);
    try (FileChannel out = PrivateFiles.create(target)) {
      for (long done = 0; done < size; done += BLOCK_BYTES) {
        int mark = in.readUnsignedByte();
        if (mark == LOST) {
          throw new Changes.LostException(in.readUTF(), null);
        } else if (mark != ZEROS) {
          byte[] block = new byte[(int) Math.min(BLOCK_BYTES, size - done)];
          in.readFully(block);
          SparseFiles.write(out, done, block);
        }
      }
      SparseFiles.extend(out, size);
    }
    if (!ProjectView.hashOf(target).equals(wanted.hash())) {
      throw new IOException("The file '" + path + "' was damaged on its way from the server");
    }
  }
}
