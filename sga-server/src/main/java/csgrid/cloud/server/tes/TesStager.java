package csgrid.cloud.server.tes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import csgrid.cloud.core.daemon.OpenBackend;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.ImmutableProjectFiles;
import csgrid.cloud.protocol.message.ImmutableStep;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Output;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.sga.Stager;
import csgrid.cloud.server.tes.storage.Location;
import csgrid.cloud.server.tes.storage.Locations;
import csgrid.cloud.server.tes.task.TaskDocument;
import csgrid.cloud.server.tes.task.TesTask;
import csgrid.cloud.server.users.Grants;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Reads a task's inputs and images before it runs, and delivers its outputs afterwards. */
public final class TesStager implements Stager, AutoCloseable {
  /** Where a machine shows the task's whole tree, out of every image's way. */
  private static final String PROJECT = "/.tes";

  /** With more, a machine returns all that changed, since the list would not fit in its order. */
  private static final int MOST_OUTPUT_CHARACTERS = 50_000;

  private final Locations locations;
  private final Function<String, Grants> grants;
  private final TaskImages images = new TaskImages();
  private final Map<FileStore, StoredFiles> stored = new ConcurrentHashMap<>();

  /** The SGAs' settings hold the logins for Blob Storage and S3. */
  public TesStager(List<Properties> sgas, Function<String, Grants> grants) {
    this.locations = new Locations(sgas);
    this.grants = grants;
  }

  @Override
  public Task stage(String user, String json, Task base, OpenBackend sga) throws IOException {
    TaskDocument document = TaskDocument.parse(json);
    TesTask task = document.task();
    Grants granted = grants.apply(user);
    for (TesTask.Output output : task.outputs()) {
      try {
        locations.find(output.url(), granted).checkWritable();
      } catch (IOException e) {
        throw new IOException(OutputDelivery.cannotWrite(output.url(), e), e);
      }
    }
    List<Step> steps = new ArrayList<>();
    for (TesTask.Executor executor : task.executors()) {
      steps.add(
          stepOf(
              executor,
              images.resolve(
                  sga,
                  user,
                  executor.image(),
                  document.createdMillis(),
                  sourcesOf(granted, document.createdMillis()))));
    }
    TaskLayout layout = new TaskLayout(task);
    String tree = storeInputs(document, layout, granted, requireNonNull(sga.parts().store()));
    List<Output> outputs = layout.outputs();
    int length = outputs.stream().mapToInt(output -> output.path().length() + 30).sum();
    ImmutableTask whole =
        ImmutableTask.copyOf(base)
            .withArgv(List.of())
            .withImage(null)
            .withProject(ImmutableProjectFiles.builder().path(PROJECT).tree(tree).build())
            .withSteps(steps)
            .withBoundPaths(layout.boundPaths());
    return length > MOST_OUTPUT_CHARACTERS ? whole : whole.withOutputs(outputs);
  }

  @Override
  public Receipt deliver(
      String user, String json, Task task, CommandRecord ended, FileStore store) {
    Grants granted = grants.apply(user);
    try {
      return new OutputDelivery(store, filesIn(store), url -> locations.find(url, granted))
          .deliver(TaskDocument.parse(json).task(), ended);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    locations.close();
  }

  private String storeInputs(
      TaskDocument document, TaskLayout layout, Grants granted, FileStore store)
      throws IOException {
    if (document.task().inputs().isEmpty()) {
      return filesIn(store).onlyFolders(layout.folders());
    }
    TreeBuilder tree = filesIn(store).withFolders(layout.folders());
    List<TesTask.Input> outermostFirst =
        document.task().inputs().stream()
            .sorted(Comparator.comparing(input -> TreePath.parse(input.path())))
            .toList();
    for (TesTask.Input input : outermostFirst) {
      TreePath path = TreePath.parse(input.path());
      if (input.hasInlineContent()) {
        byte[] content = requireNonNull(input.content()).getBytes(UTF_8);
        // Engines send their scripts this way.
        Entry file = Entry.file(path, content.length, 0755, document.createdMillis());
        tree.addFile(file, new ByteArrayInputStream(content));
      } else {
        String url = requireNonNull(input.url());
        try {
          filesIn(store).add(locations.find(url, granted), tree, path, document.createdMillis());
        } catch (IOException | IllegalArgumentException e) {
          throw cannotRead(url, e);
        }
      }
    }
    return tree.save();
  }

  private static IOException cannotRead(String url, Exception cause) {
    return new IOException(
        "Cannot read the input " + Locations.shown(url) + ": " + FileFaults.describe(cause), cause);
  }

  /** An image in a granted folder is read as an input is, so that no link can be swapped in. */
  private Sources sourcesOf(Grants granted, long createdMillis) {
    return new Sources() {
      @Override
      public Path open(String path) throws IOException {
        throw new IOException("A task cannot name " + path);
      }

      @Override
      public Optional<String> sentTree(String path, FileStore store) throws IOException {
        try {
          Location image = locations.find(path, granted);
          return Optional.of(filesIn(store).treeOf(image, createdMillis));
        } catch (IOException | IllegalArgumentException e) {
          throw cannotRead(path, e);
        }
      }
    };
  }

  private StoredFiles filesIn(FileStore store) {
    return stored.computeIfAbsent(store, each -> new StoredFiles(each.trees()));
  }

  private static Step stepOf(TesTask.Executor executor, Image image) {
    return ImmutableStep.builder()
        .argv(executor.command())
        .image(image)
        .environment(requireNonNullElse(executor.env(), Map.of()))
        .workingFolder(Strings.emptyToNull(executor.workdir()))
        .stdin(Strings.emptyToNull(executor.stdin()))
        .stdout(Strings.emptyToNull(executor.stdout()))
        .stderr(Strings.emptyToNull(executor.stderr()))
        .ignoreError(Boolean.TRUE.equals(executor.ignoreError()))
        .build();
  }
}
