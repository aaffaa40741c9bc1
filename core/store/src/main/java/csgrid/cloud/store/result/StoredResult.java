package csgrid.cloud.store.result;

/** What one attempt at a command left in the store. */
public final class StoredResult {
  private final byte[] outcomeJson;
  private final ChangeSet changes;

  StoredResult(byte[] outcomeJson, ChangeSet changes) {
    this.outcomeJson = outcomeJson.clone();
    this.changes = changes;
  }

  public byte[] outcomeJson() {
    return outcomeJson.clone();
  }

  public ChangeSet changes() {
    return changes;
  }
}
