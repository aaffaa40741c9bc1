package csgrid.cloud.server.state;

import csgrid.cloud.core.needs.Software;
import csgrid.cloud.store.object.BoundedCache;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The submissions, and the snapshots and software that their commands share. */
public final class SubmissionTable {
  private static final int PATHS_IN_MEMORY = 200_000;
  private static final int LEAST_WEIGHT = 100;

  private final Database database;
  private final CommandTable commands;
  private final LongSupplier marks;
  private final BoundedCache<String, StoredSubmission> known =
      new BoundedCache<>(PATHS_IN_MEMORY, each -> LEAST_WEIGHT + each.request().inputs().size());

  /** Some software, and the SGA whose store has its trees. */
  public record PlacedSoftware(Software software, String sga) {}

  SubmissionTable(Database database, CommandTable commands, LongSupplier marks) {
    this.commands = commands;
    this.database = database;
    this.marks = marks;
  }

  public void add(StoredSubmission submission) throws IOException {
    database.update(
        "INSERT OR IGNORE INTO submissions (token, id, saved, record) VALUES (?, ?, ?, ?)",
        Ids.token(submission.id()),
        submission.id(),
        marks.getAsLong(),
        Database.json(submission));
    known.keep(submission.id(), submission);
  }

  public Optional<StoredSubmission> find(String id) throws IOException {
    return database.first(
        Database.record(StoredSubmission.class),
        "SELECT record FROM submissions WHERE token = ? AND id = ?",
        Ids.token(id),
        id);
  }

  public StoredSubmission get(String id) throws IOException {
    StoredSubmission cached = known.find(id);
    return cached != null
        ? cached
        : known.keep(
            id,
            find(id).orElseThrow(() -> new IOException("The submission " + id + " has expired")));
  }

  public StoredSubmission of(StoredCommand command) throws IOException {
    return get(command.submission());
  }

  /** A few ids of a user's sweeps, or of anybody's, whose token starts so. */
  public List<String> sweepIds(String tokenStart, @Nullable String user, int most)
      throws IOException {
    return database.texts(
        "SELECT id FROM submissions WHERE token >= ?1 AND token < ?1 || '~' AND record ->>"
            + " '$.request.sweep' AND (?2 IS NULL OR record ->> '$.request.user' = ?2) LIMIT ?3",
        tokenStart,
        user,
        most);
  }

  /** Those that have a command in one of these states. */
  public List<String> having(Set<CommandState> states) throws IOException {
    return database.texts(
        "SELECT DISTINCT submission FROM sweep_totals INDEXED BY sweeps_by_state"
            + " WHERE total > 0 AND state IN "
            + CommandState.list(states));
  }

  public List<String> unannounced() throws IOException {
    return database.texts("SELECT id FROM submissions WHERE NOT announced");
  }

  /** Returns whether that is a change. */
  public boolean setAnnounced(String id, boolean announced) throws IOException {
    return database.update(
            "UPDATE submissions SET announced = ?1 WHERE token = ?2 AND announced <> ?1",
            announced,
            Ids.token(id))
        > 0;
  }

  public Optional<ProjectSnapshot> snapshot(String id, long generation) throws IOException {
    return supply(id, "snapshot " + generation, ProjectSnapshot.class);
  }

  public void saveSnapshot(String id, long generation, ProjectSnapshot snapshot)
      throws IOException {
    saveSupply(id, "snapshot " + generation, snapshot);
  }

  public Optional<PlacedSoftware> software(String id, String key) throws IOException {
    return supply(id, "software " + key, PlacedSoftware.class);
  }

  public void saveSoftware(String id, String key, PlacedSoftware software) throws IOException {
    saveSupply(id, "software " + key, software);
  }

  /** The digest to which a submission has resolved an image's tag. */
  public Optional<String> pinnedImage(String id, String key) throws IOException {
    return supply(id, "image " + key, String.class);
  }

  public void savePinnedImage(String id, String key, String pinned) throws IOException {
    saveSupply(id, "image " + key, pinned);
  }

  /** The trees of all its snapshots and software. */
  public Set<PlacedTree> trees(String id) throws IOException {
    String sql = "SELECT record FROM supplies WHERE submission = ? AND key LIKE ?";
    Set<PlacedTree> trees = new HashSet<>();
    for (ProjectSnapshot snapshot :
        database.select(Database.record(ProjectSnapshot.class), sql, id, "snapshot %")) {
      Collections.addAll(trees, snapshot.held(), snapshot.given());
    }
    for (PlacedSoftware placed :
        database.select(Database.record(PlacedSoftware.class), sql, id, "software %")) {
      placed.software().trees().forEach(tree -> trees.add(new PlacedTree(tree, placed.sga())));
    }
    return trees;
  }

  /** Removes a submission's drafts, and then the submission if it has no other command. */
  public void removeDrafts(String id) throws IOException {
    commands.removeDrafts(id, 0);
    database.update(
        "DELETE FROM submissions WHERE token = ? AND NOT EXISTS (SELECT 1 FROM commands WHERE"
            + " submission = submissions.id)",
        Ids.token(id));
  }

  /** Does so for each whose last command came before a time. */
  public void removeDrafts(long before) throws IOException {
    for (String id : having(Set.of(CommandState.DRAFT))) {
      if (database.number("SELECT max(number) FROM commands WHERE submission = ?", id) < before) {
        removeDrafts(id);
      }
    }
  }

  /** Removes those that were made before a time and have no command left. */
  public void removeEmpty(long before) throws IOException {
    database.update(
        "DELETE FROM submissions WHERE saved < ?"
            + " AND NOT EXISTS (SELECT 1 FROM commands WHERE submission = submissions.id)",
        before);
  }

  private <T> Optional<T> supply(String id, String key, Class<T> type) throws IOException {
    return database.first(
        Database.record(type),
        "SELECT record FROM supplies WHERE submission = ? AND key = ?",
        id,
        key);
  }

  private void saveSupply(String id, String key, Object record) throws IOException {
    database.update(
        "INSERT OR REPLACE INTO supplies VALUES (?, ?, ?)", id, key, Database.json(record));
  }
}
