package csgrid.cloud.files.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Keeps the folders that were used last open, so that their files cost no check each. What it gives
 * is valid until {@value #MOST} other folders have been used. One thread may use it.
 */
public final class OpenFolders implements Closeable {
  private static final int MOST = 8;

  private final Map<RealPath, Handle> oldestFirst = new LinkedHashMap<>(16, 0.75f, true);

  public Handle get(RealPath folder) throws IOException {
    Handle handle = oldestFirst.get(folder);
    if (handle == null) {
      shrinkTo(MOST);
      handle = folder.openFolder();
      oldestFirst.put(folder, handle);
    }
    return handle;
  }

  /** What {@link RealPath#inFolder} would give. */
  public Path reach(RealPath file) throws IOException {
    return get(file.parent()).path().resolve(file.name());
  }

  /** Closes them all. It can be used again. */
  @Override
  public void close() throws IOException {
    shrinkTo(0);
  }

  private void shrinkTo(int count) throws IOException {
    for (Iterator<Handle> oldest = oldestFirst.values().iterator(); oldestFirst.size() > count; ) {
      Handle handle = oldest.next();
      oldest.remove();
      handle.close();
    }
  }
}
