package csgrid.cloud.link.mapped;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import csgrid.cloud.core.daemon.CommandFiles;
import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.ImmutableFileMaps;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import sgaidl.MissingParameterException;

/** Reads the two maps in which the host lists a command's files. Nothing lasts below the root. */
public final class MappedFiles implements CommandFiles {
  private static final String INPUTS = "fogbow_input_files_path";
  private static final String INPUTS_AS_PUBLISHED = "input_files_path";
  private static final String OUTPUTS = "fogbow_output_files_path";

  private final TreeStore trees;

  public MappedFiles(TreeStore trees) {
    this.trees = trees;
  }

  /** Stores the inputs, so that a later edit does not reach the command. */
  @Override
  public Task locate(Task task, Map<String, String> parameters)
      throws MissingParameterException, IOException {
    String inputs =
        parameters.containsKey(INPUTS_AS_PUBLISHED) && !parameters.containsKey(INPUTS)
            ? INPUTS_AS_PUBLISHED
            : INPUTS;
    ImmutableFileMaps maps =
        ImmutableFileMaps.builder()
            .inputs(read(task, parameters, inputs))
            .outputs(read(task, parameters, OUTPUTS))
            .build();
    ImmutableTask mapped = ImmutableTask.copyOf(task).withFileMaps(maps);
    return mapped.withFileMaps(maps.withTree(InputSnapshot.take(trees, mapped)));
  }

  @Override
  public Optional<Entry> stat(TreePath path) {
    return path.depth() == 0 ? Optional.of(Entry.folder(path, 0755, 0)) : Optional.empty();
  }

  @Override
  public List<Entry> children(TreePath folder) {
    return Collections.emptyList();
  }

  private static Map<String, TreePath> read(Task task, Map<String, String> parameters, String key)
      throws MissingParameterException, IOException {
    String text = parameters.get(key);
    if (text == null || text.trim().isEmpty()) {
      throw new MissingParameterException("The command lacks " + key, new String[] {key});
    }
    String advice =
        key + " must be a JSON object from paths on the server to paths below " + task.rootFolder();
    JsonNode object;
    try {
      object = Json.MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      throw new IOException(advice + ": " + e.getOriginalMessage(), e);
    }
    if (!object.isObject()) {
      throw new IOException(advice);
    }
    Map<String, TreePath> map = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> entry : object.properties()) {
      TreePath remote = below(task.rootFolder(), entry.getValue().asText(""));
      if (entry.getKey().isEmpty() || !entry.getValue().isTextual() || remote.depth() == 0) {
        throw new IOException(advice + ", which its entry \"" + entry.getKey() + "\" is not");
      }
      map.put(Paths.get(entry.getKey()).toAbsolutePath().toString(), remote);
    }
    return map;
  }

  private static TreePath below(String root, String path) {
    return TreePath.parse(
        (path + "/").startsWith(root + "/") ? path.substring(root.length()) : path);
  }
}
