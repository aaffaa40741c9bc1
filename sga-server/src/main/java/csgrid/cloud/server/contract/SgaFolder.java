package csgrid.cloud.server.contract;

import com.fasterxml.jackson.core.JsonProcessingException;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.api.ApiJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** What the server keeps for one SGA, below its private state. */
record SgaFolder(Path path) {
  private static final String RECORD = ".json";

  /** Copies of snapshots, which transfer plugins and file maps read. */
  Path checkouts() throws IOException {
    return part("checkouts");
  }

  /** Where a task's changed files wait until they are in the store. */
  Path returned(String taskId) throws IOException {
    return part("returned").resolve(Placement.folderName(taskId));
  }

  Path ownFolder(Placement placement) {
    return path.resolve(placement.ownFolder()).normalize();
  }

  Path part(String name) throws IOException {
    return DurableFiles.folder(path.resolve(name));
  }

  void save(TaskRecord task) throws IOException {
    DurableFiles.write(recordOf(task.id()), ApiJson.MAPPER.writeValueAsBytes(task));
  }

  void remove(String taskId) throws IOException {
    Files.deleteIfExists(recordOf(taskId));
  }

  boolean hasRecord(String taskId) throws IOException {
    return Files.exists(recordOf(taskId));
  }

  /** Moves a record out of those that a start reads. It stays until its files expire. */
  void release(String taskId) throws IOException {
    Path record = recordOf(taskId);
    Files.move(
        record, part("released").resolve(record.getFileName()), StandardCopyOption.ATOMIC_MOVE);
  }

  List<Path> unreleased() throws IOException {
    return records("tasks");
  }

  List<Path> released() throws IOException {
    return records("released");
  }

  static TaskRecord read(Path record) throws IOException {
    try {
      return ApiJson.MAPPER.readValue(record.toFile(), TaskRecord.class);
    } catch (JsonProcessingException e) {
      throw new IOException(record + " is damaged. Remove it to give its command up", e);
    }
  }

  private List<Path> records(String part) throws IOException {
    return FileTrees.list(part(part)).stream()
        .filter(file -> file.toString().endsWith(RECORD))
        .toList();
  }

  private Path recordOf(String taskId) throws IOException {
    return part("tasks").resolve(taskId + RECORD);
  }
}
