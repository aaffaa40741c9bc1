package csgrid.cloud.server.tes;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.result.StoredChanges;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.server.sga.Stager;
import csgrid.cloud.server.tes.storage.Location;
import csgrid.cloud.server.tes.storage.Locations;
import csgrid.cloud.server.tes.task.TaskReceipt;
import csgrid.cloud.server.tes.task.TesJson;
import csgrid.cloud.server.tes.task.TesTask;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Writes one ended task's outputs to their URLs. */
final class OutputDelivery {
  /** Finds a URL within the user's grants. */
  interface Finder {
    Location find(String url) throws IOException;
  }

  private final FileStore store;
  private final StoredFiles known;
  private final Finder locations;
  private final Map<String, TaskReceipt.Delivered> delivered = new LinkedHashMap<>();
  private final Set<String> folders = new TreeSet<>();
  private final List<String> failures = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** A passing fault of our own store, which a destination's client may have wrapped or hidden. */
  private volatile @Nullable IOException storeFault;

  OutputDelivery(FileStore store, StoredFiles known, Finder locations) {
    this.store = store;
    this.known = known;
    this.locations = locations;
  }

  static String cannotWrite(String url, Exception cause) {
    return "Cannot write the output " + Locations.shown(url) + ": " + FileFaults.describe(cause);
  }

  /**
   * A task that failed gives what it has, since engines read its logs from there.
   *
   * @throws IOException if it should be tried again later
   */
  Stager.Receipt deliver(TesTask task, CommandRecord ended) throws IOException {
    Outcome outcome = ended.outcome();
    boolean executorFailed =
        outcome.reason() == Outcome.Reason.TIMED_OUT
            || (outcome.reason() == Outcome.Reason.EXITED
                && !Objects.equals(outcome.exitCode(), 0));
    boolean hasFiles = !task.outputs().isEmpty() || !task.inputs().isEmpty();
    if (hasFiles && ended.publishesFiles() && outcome.reason() != Outcome.Reason.TERMINATED) {
      try {
        deliverAll(task, resultOf(task, ended));
      } catch (StoreException e) {
        failures.add("The task's files are lost: " + e.getMessage());
      }
    }
    List<String> lines =
        Stream.of(List.of(outcome.detail()), failures, notes)
            .flatMap(List::stream)
            .filter(line -> !line.isEmpty())
            .distinct()
            .toList();
    TaskReceipt receipt =
        new TaskReceipt(
            executorFailed, outcome.steps(), List.copyOf(delivered.values()), folders, lines);
    return new Stager.Receipt(
        failures.isEmpty() || !outcome.succeeded() ? null : failures.get(0),
        TesJson.MAPPER.writeValueAsString(receipt));
  }

  private String resultOf(TesTask task, CommandRecord ended) throws IOException {
    String given = requireNonNull(requireNonNull(ended.task().project()).tree());
    return task.outputs().isEmpty()
        ? given
        : store
            .trees()
            .newTree(given)
            .apply(given, StoredChanges.load(store, ended).changes())
            .save();
  }

  private void deliverAll(TesTask task, String tree) throws IOException {
    OutputFiles files = new OutputFiles(store.trees().read(tree), notes);
    Stream.concat(
            task.inputs().stream().map(TesTask.Input::path),
            task.outputs().stream().map(TesTask.Output::path))
        .filter(path -> files.at(TreePath.parse(path)).filter(FileVersion::isFolder).isPresent())
        .forEach(folders::add);
    for (TesTask.Output output : task.outputs()) {
      try {
        Map<TreePath, Entry> found = files.of(output);
        if (found.isEmpty() && output.hasWildcards()) {
          notes.add("Nothing matches the output " + output.path());
        } else if (found.isEmpty()) {
          failures.add("The task did not leave its output " + output.path());
        } else {
          write(found, tree, locations.find(output.url()), output);
        }
      } catch (IOException | IllegalArgumentException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException("The server is stopping");
        }
        IOException passing = storeFault;
        if (passing != null) {
          throw passing;
        }
        failures.add(cannotWrite(output.url(), e));
      }
    }
  }

  private void write(
      Map<TreePath, Entry> found, String tree, Location location, TesTask.Output output)
      throws IOException {
    for (Map.Entry<TreePath, Entry> each : found.entrySet()) {
      TreePath path = each.getKey();
      Entry source = each.getValue();
      TreePath below = OutputFiles.belowUrl(output, path);
      String url = location.urlOf(below);
      TaskReceipt.Delivered earlier = delivered.get(url);
      if (source.kind() == Entry.Kind.FOLDER) {
        location.makeFolder(below);
      } else if (earlier == null) {
        try (InputStream content = open(tree, source.path())) {
          known.delivered(location.write(source.at(below), content), tree, source.path());
        }
        delivered.put(
            url, new TaskReceipt.Delivered(url, "/" + path, Long.toString(source.size())));
      } else if (!earlier.path().equals("/" + path)) {
        throw new IOException("both " + earlier.path() + " and /" + path + " go to " + url);
      }
    }
  }

  private InputStream open(String tree, TreePath path) throws IOException {
    try {
      return new ProxyInputStream(store.trees().open(tree, path)) {
        @Override
        protected void handleIOException(IOException fault) throws IOException {
          throw noted(fault);
        }
      };
    } catch (IOException fault) {
      throw noted(fault);
    }
  }

  private IOException noted(IOException fault) {
    if (!(fault instanceof StoreException)) {
      storeFault = fault;
    }
    return fault;
  }
}
