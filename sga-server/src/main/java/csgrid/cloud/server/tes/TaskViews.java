package csgrid.cloud.server.tes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.protocol.message.StepOutcome;
import csgrid.cloud.server.api.AttemptInfo;
import csgrid.cloud.server.api.CommandDocument;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.tes.task.TaskDocument;
import csgrid.cloud.server.tes.task.TaskReceipt;
import csgrid.cloud.server.tes.task.TesJson;
import csgrid.cloud.server.tes.task.TesTask.FileType;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;

/** Shows one user's commands as tasks. */
final class TaskViews {
  /** How much of a task is shown. */
  enum View {
    MINIMAL,
    BASIC,
    FULL
  }

  private static final int TAIL_BYTES = 16 << 10;
  private static final int TERMINATED = 143;

  private final CommandService commands;

  TaskViews(CommandService commands) {
    this.commands = commands;
  }

  CommandInfo find(String id) throws ServiceException {
    try {
      CommandInfo command = commands.command(id);
      if (command.id().equals(id) && command.project().isEmpty()) {
        return command;
      }
    } catch (ServiceException e) {
      if (e.kind() != ServiceException.Kind.INVALID
          && e.kind() != ServiceException.Kind.NOT_FOUND) {
        throw e;
      }
    }
    throw new ServiceException(ServiceException.Kind.NOT_FOUND, "There is no task '" + id + "'");
  }

  /** It never goes back from RUNNING, so an engine does not notice a lost machine. */
  TaskState stateOf(CommandInfo command) throws IOException, ServiceException {
    if (!command.done()) {
      return switch (command.phase()) {
        case "waiting", "queued", "held" ->
            command.attempts() > 0 ? TaskState.RUNNING : TaskState.QUEUED;
        case "assigned", "fetching" ->
            command.attempts() > 1 ? TaskState.RUNNING : TaskState.INITIALIZING;
        default -> TaskState.RUNNING;
      };
    } else if (command.cancelled()) {
      return TaskState.CANCELED;
    } else if (Objects.equals(command.exitCode(), 0)) {
      return TaskState.COMPLETE;
    }
    return receiptIn(commands.document(command.id())).executorFailed()
        ? TaskState.EXECUTOR_ERROR
        : TaskState.SYSTEM_ERROR;
  }

  ObjectNode show(CommandInfo command, View view) throws IOException, ServiceException {
    TaskState state = stateOf(command);
    ObjectNode task =
        TesJson.MAPPER.createObjectNode().put("id", command.id()).put("state", state.name());
    if (view == View.MINIMAL) {
      return task;
    }
    CommandDocument stored = commands.document(command.id());
    TaskDocument document = TaskDocument.parse(stored.document());
    TaskReceipt receipt = command.done() ? receiptIn(stored) : TaskReceipt.NONE;
    task.setAll(TesJson.MAPPER.<ObjectNode>valueToTree(document.task()));
    task.put("creation_time", command.submitted());
    for (String files : List.of("inputs", "outputs")) {
      for (JsonNode file : task.path(files)) {
        if (receipt.folders().contains(file.path("path").asText())) {
          ((ObjectNode) file).put("type", FileType.DIRECTORY.name());
        } else if (state == TaskState.COMPLETE && !file.has("type")) {
          ((ObjectNode) file).put("type", FileType.FILE.name());
        }
        if (view == View.BASIC) {
          ((ObjectNode) file).remove("content");
        }
      }
    }
    ObjectNode log = task.putArray("logs").addObject();
    describeRun(log, command);
    log.set("logs", executorLogs(command, receipt.steps(), view));
    log.set("outputs", TesJson.MAPPER.valueToTree(receipt.outputs()));
    if (view == View.FULL) {
      addSystemLogs(log.putArray("system_logs"), command, document, receipt);
    }
    return task;
  }

  private static void describeRun(ObjectNode log, CommandInfo command) {
    command.history().stream()
        .map(AttemptInfo::assigned)
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(time -> log.put("start_time", time));
    if (command.done() && command.ended() != null) {
      log.put("end_time", command.ended());
    }
    log.putObject("metadata")
        .put("sga", command.sga())
        .put("machine", command.node())
        .put("attempts", Integer.toString(command.attempts()))
        .put("cost", Double.toString(command.cost()));
  }

  private static void addSystemLogs(
      ArrayNode lines, CommandInfo command, TaskDocument document, TaskReceipt receipt) {
    document.warnings().forEach(lines::add);
    for (AttemptInfo attempt : command.history()) {
      if (attempt.number() < command.attempts() && !attempt.ending().isEmpty()) {
        lines.add(
            "Attempt %d: %s. %s"
                .formatted(attempt.number(), attempt.ending(), attempt.detail())
                .strip());
      }
    }
    receipt.systemLogs().forEach(lines::add);
    if (!command.done() && !command.waitReason().isEmpty()) {
      lines.add(command.waitReason());
    } else if (command.done()
        && !Objects.equals(command.exitCode(), 0)
        && receipt.systemLogs().isEmpty()) {
      lines.add(command.summary());
    }
  }

  private ArrayNode executorLogs(CommandInfo command, List<StepOutcome> steps, View view)
      throws ServiceException {
    ArrayNode logs = TesJson.MAPPER.createArrayNode();
    long out = 0;
    long err = 0;
    for (StepOutcome step : steps) {
      ObjectNode log =
          logs.addObject()
              .put("start_time", Instant.ofEpochMilli(step.startedAt()).toString())
              .put("end_time", Instant.ofEpochMilli(step.endedAt()).toString())
              .put("exit_code", Objects.requireNonNullElse(step.exitCode(), TERMINATED));
      if (view == View.FULL) {
        log.put("stdout", tail(command, LogRequest.Output.STDOUT, out, step.stdoutEnd()));
        log.put("stderr", tail(command, LogRequest.Output.STDERR, err, step.stderrEnd()));
      }
      out = step.stdoutEnd();
      err = step.stderrEnd();
    }
    return logs;
  }

  private String tail(CommandInfo command, LogRequest.Output stream, long start, long end)
      throws ServiceException {
    long from = Math.max(start, end - TAIL_BYTES);
    if (from >= end) {
      return "";
    }
    byte[] bytes = commands.log(new LogRequest(command.id(), 0, stream, from)).bytes();
    return new String(bytes, 0, (int) Math.min(bytes.length, end - from), UTF_8);
  }

  private static TaskReceipt receiptIn(CommandDocument stored) throws IOException {
    return stored.receipt() == null
        ? TaskReceipt.NONE
        : TesJson.MAPPER.readValue(stored.receipt(), TaskReceipt.class);
  }
}
