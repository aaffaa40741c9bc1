package csgrid.cloud.mock;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Which files moved for one command, and which could not. */
public final class FileRecord {
  private final List<String> sent = new ArrayList<>();
  private final List<String> fetched = new ArrayList<>();
  private final Map<String, String> skipped = new TreeMap<>();

  FileRecord() {}

  /** The remote path of each {@code copyTo}, in order. */
  public synchronized List<String> sent() {
    return new ArrayList<>(sent);
  }

  synchronized void sent(String remotePath) {
    sent.add(remotePath);
  }

  /** The files that came back into the project, relative to it. */
  public synchronized List<String> fetched() {
    return new ArrayList<>(fetched);
  }

  synchronized void fetched(String name) {
    fetched.add(name);
  }

  /** The files that the host did not copy, each with its reason. */
  public synchronized Map<String, String> skipped() {
    return new TreeMap<>(skipped);
  }

  synchronized void skipped(String name, String reason) {
    skipped.put(name, reason);
  }
}
