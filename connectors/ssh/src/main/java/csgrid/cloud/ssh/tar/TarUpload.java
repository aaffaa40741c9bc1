package csgrid.cloud.ssh.tar;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ScriptResult;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.store.format.StoreException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.function.IOSupplier;

/**
 * Files that go to a host in one tar stream. Remote paths are below the folder given to {@link
 * #sendTo}, with or without a leading slash, and may not hold {@code ..}. Missing parents are made.
 * Local files are read when they are sent, and an upload can be sent again.
 */
public final class TarUpload {
  private static final ShellScript UNPACK = new ShellScript(TarUpload.class, "unpack.sh");

  private final List<Part> parts = new ArrayList<>();
  private boolean withHoles;

  /** Sends a local file's long runs of zeros as holes. Only for a host that has GNU tar. */
  public TarUpload withHoles() {
    withHoles = true;
    return this;
  }

  /** Adds a file, a link or a whole folder. No link is followed, not even {@code local} itself. */
  public TarUpload add(RealPath local, String remotePath) {
    String name = entryName(remotePath);
    parts.add(tar -> tar.tree(local, name));
    return this;
  }

  public TarUpload add(byte[] content, int mode, String remotePath) {
    String name = entryName(remotePath);
    byte[] copy = content.clone();
    long now = System.currentTimeMillis();
    parts.add(tar -> tar.file(name, mode, now, copy.length, new ByteArrayInputStream(copy)));
    return this;
  }

  /** Adds an entry of a stored tree, at its own path. Only a file's content is opened. */
  public TarUpload add(Entry entry, boolean hasHoles, IOSupplier<InputStream> content) {
    String name = entryName(entry.path().toString());
    parts.add(tar -> tar.stored(name, entry, hasHoles, content));
    return this;
  }

  /** Adds a further name for a file that was added before. */
  public TarUpload addHardLink(Entry entry, TreePath first) {
    String name = entryName(entry.path().toString());
    String target = entryName(first.toString());
    parts.add(
        tar -> tar.link(name, TarConstants.LF_LINK, target, entry.mode(), entry.modifiedMillis()));
    return this;
  }

  /**
   * Creates the folder and unpacks everything into it, over what is there.
   *
   * @throws ScriptFailedException if the host cannot store the files
   * @throws StoreException if a local file is missing, unreadable or of a kind that cannot be sent
   */
  public void sendTo(ScriptHost host, String remoteFolder) throws IOException {
    pipeTo(host, UNPACK.with(remoteFolder, parts.isEmpty() ? "empty" : ""))
        .orThrow("copy files to '" + remoteFolder + "' on " + host.name());
  }

  /** Runs a script of the caller's own with the tar as its input. */
  public ScriptResult pipeTo(ScriptHost host, String script) throws IOException {
    return host.feed(script, this::writeTo);
  }

  private void writeTo(OutputStream out) throws IOException {
    TarWriter tar = new TarWriter(out, withHoles);
    try {
      for (Part part : parts) {
        part.writeTo(tar);
      }
    } catch (FileSystemException e) {
      throw new StoreException("Cannot read a file to send: " + FileFaults.describe(e), e);
    }
    tar.finish();
  }

  private static String entryName(String remotePath) {
    StringBuilder name = new StringBuilder(".");
    for (String segment : remotePath.split("/", -1)) {
      if (segment.equals("..") || segment.indexOf('\0') >= 0) {
        throw new IllegalArgumentException(
            "The remote path '" + remotePath + "' may hold neither '..' nor a NUL");
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        name.append('/').append(segment);
      }
    }
    return name.toString();
  }

  private interface Part {
    void writeTo(TarWriter tar) throws IOException;
  }
}
