package csgrid.cloud.server.state;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** What is kept with a command, but not read when commands are listed. */
public final class Attachments {
  private static final String DOCUMENT = "document";
  private static final String RECEIPT = "receipt";
  private static final String LAYER = "layer";
  private static final String SIZES = "sizes";

  private final Database database;

  /** Small files of a command's output folder, by name. */
  public record FreshOutput(String id, Map<String, byte[]> files) {}

  /** Takes one of them. */
  public interface OutputVisitor {
    void visit(FreshOutput output) throws IOException;
  }

  private record Sizes(long logs, long results) {}

  Attachments(Database database) {
    this.database = database;
  }

  public void saveDocument(long number, String document) throws IOException {
    save(number, DOCUMENT, document);
  }

  public Optional<String> document(long number) throws IOException {
    return find(number, DOCUMENT, String.class);
  }

  public void saveReceipt(long number, String receipt) throws IOException {
    save(number, RECEIPT, receipt);
  }

  public Optional<String> receipt(long number) throws IOException {
    return find(number, RECEIPT, String.class);
  }

  public void saveLayer(long number, Layer layer) throws IOException {
    save(number, LAYER, layer);
  }

  public Optional<Layer> layer(long number) throws IOException {
    return find(number, LAYER, Layer.class);
  }

  /** Notes how many bytes a command has left on the server's disk, and in its SGA's store. */
  public void saveSizes(long number, long logs, long results) throws IOException {
    save(number, SIZES, new Sizes(logs, results));
  }

  /** The bytes of a user's logs, and of the results that they have yet to fetch. */
  public long bytesKeptFor(String user) throws IOException {
    return database.number(
        "SELECT sum((sizes.record ->> 'logs') + due * (sizes.record ->> 'results')) FROM commands"
            + " INDEXED BY owner_by_end CROSS JOIN attachments sizes USING (number)"
            + " WHERE owner = ? AND ended IS NOT NULL AND kind = ?",
        user,
        SIZES);
  }

  /** Stands in for files that were written with no wait for the disk. */
  public void saveFreshOutput(long number, long now, FreshOutput output) throws IOException {
    database.update(
        "INSERT OR REPLACE INTO fresh_output VALUES (?, ?, ?)", number, now, Database.json(output));
  }

  public void forEachFreshOutput(OutputVisitor visitor) throws IOException {
    database.select(
        row -> {
          visitor.visit(Database.record(FreshOutput.class).read(row));
          return true;
        },
        "SELECT record FROM fresh_output");
  }

  public void removeFreshOutput(long savedBefore) throws IOException {
    database.update("DELETE FROM fresh_output WHERE saved < ?", savedBefore);
  }

  /** Removes what a command's last run left. */
  public void removeResults(long number) throws IOException {
    database.update("DELETE FROM attachments WHERE number = ? AND kind <> ?", number, DOCUMENT);
    database.update("DELETE FROM fresh_output WHERE number = ?", number);
    database.update("DELETE FROM recipes WHERE number = ?", number);
  }

  private void save(long number, String kind, Object record) throws IOException {
    database.update(
        "INSERT OR REPLACE INTO attachments VALUES (?, ?, ?)", number, kind, Database.json(record));
  }

  private <T> Optional<T> find(long number, String kind, Class<T> type) throws IOException {
    return database.first(
        Database.record(type),
        "SELECT record FROM attachments WHERE number = ? AND kind = ?",
        number,
        kind);
  }
}
