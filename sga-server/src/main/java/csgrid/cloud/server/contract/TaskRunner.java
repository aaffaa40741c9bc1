package csgrid.cloud.server.contract;

import csgrid.cloud.corba.RemoteDaemon;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.mock.corba.Unreachable;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.server.sga.Progress;
import csgrid.cloud.server.sga.SubmitAnswer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.omg.CORBA.UserException;
import sgaidl.COMMAND_EXEC_HOST;
import sgaidl.COMMAND_STATE;
import sgaidl.InvalidTransitionException;
import sgaidl.JOB_CONTROL_ACTIONS;
import sgaidl.JobControlAction;
import sgaidl.MissingParameterException;
import sgaidl.Pair;
import sgaidl.RunningCommandInfo;
import sgaidl.SGACommandOperations;
import sgaidl.SGADaemonOperations;
import sgaidl.SystemException;

/** Makes the contract's calls to one SGA: it submits tasks, polls them and terminates them. */
final class TaskRunner {
  private static final SubmitAnswer TAKEN = new SubmitAnswer(1, null, false, false);

  private final String name;
  private final SgaService service;
  private final TaskBook tasks;
  private final TaskSender sender;

  /** Cancelled tasks whose SGA has heard so from this process. */
  private final Set<String> told = ConcurrentHashMap.newKeySet();

  TaskRunner(String name, SgaService service, TaskBook tasks, TaskSender sender) {
    this.name = name;
    this.service = service;
    this.tasks = tasks;
    this.sender = sender;
  }

  String absence() {
    return "The SGA " + name + " is not registered";
  }

  /** An SGA expects one submission at a time, but two users' lists may take turns. */
  SubmitAnswer submit(List<Task> offered, Demands demands) {
    for (int taken = 0; taken < offered.size(); taken++) {
      SubmitAnswer answer;
      try {
        synchronized (sender) {
          answer = submit(offered.get(taken), demands);
        }
      } catch (IOException e) {
        answer = refusal(FileFaults.describe(e));
      }
      if (answer.refusal() != null) {
        return new SubmitAnswer(taken, answer.refusal(), answer.uncertain(), answer.busy());
      }
    }
    return new SubmitAnswer(offered.size(), null, false, false);
  }

  /** A daemon that is away hears of it when it is back. */
  List<String> cancel(List<String> ids) throws IOException {
    if (service.present().isPresent() && !canTerminate() && !ids.isEmpty()) {
      throw new IOException(
          "The SGA " + name + " does not offer TERMINATE, so its commands run on");
    }
    List<String> cancelled = new ArrayList<>();
    for (String id : ids) {
      if (tasks.cancel(id)) {
        cancelled.add(id);
        tasks.handle(id).ifPresent(handle -> terminate(id, handle));
      }
    }
    return cancelled;
  }

  /** Notes where each open task stands, and whether a daemon still answers. */
  void poll() {
    SGADaemonOperations sga = service.present().orElse(null);
    if (sga instanceof RemoteDaemon daemon && !daemon.answers()) {
      service.drop(daemon);
    } else if (sga != null) {
      told.removeIf(id -> tasks.handle(id).isEmpty());
      List<TaskRecord> all = tasks.all();
      // The last first, or each machine that a cancel frees would start a queued one.
      for (int i = all.size() - 1; i >= 0; i--) {
        TaskRecord task = all.get(i);
        if (task.cancelled() && !told.contains(task.id())) {
          tasks.handle(task.id()).ifPresent(handle -> terminate(task.id(), handle));
        }
        tasks.handle(task.id()).ifPresent(handle -> look(task.id(), handle));
      }
    }
  }

  private SubmitAnswer submit(Task task, Demands demands) throws IOException {
    String id = task.commandId();
    SGADaemonOperations sga = service.present().orElse(null);
    if (sga == null) {
      return new SubmitAnswer(0, absence(), false, true);
    } else if (tasks.find(id).isPresent()) {
      return TAKEN;
    }
    Registration registration = service.registration();
    Placement placement = sender.place(task, demands, registration);
    SubmitAnswer answer;
    try {
      TaskSender.Call call = sender.send(task, demands, registration, placement);
      tasks.beginCall(id, placement);
      answer = execute(sga, id, call);
    } catch (IOException e) {
      answer = refusal("The command's files cannot be put in place. " + FileFaults.describe(e));
    }
    if (answer.refusal() != null && !answer.uncertain()) {
      tasks.refused(id);
      sender.discard(id, placement);
    }
    return answer;
  }

  private SubmitAnswer execute(SGADaemonOperations sga, String id, TaskSender.Call call) {
    SGACommandOperations handle;
    try {
      handle = sga.executeCommand(call.line(), id, call.parameters().toArray(Pair[]::new));
    } catch (MissingParameterException e) {
      return refusal("It needs the parameters " + String.join(", ", e.parameters));
    } catch (SystemException e) {
      Throwable cause = e.getCause();
      return refusal(cause == null ? "Its log has the cause" : String.valueOf(cause.getMessage()));
    } catch (Unreachable e) {
      return e.mayHaveArrived() ? uncertain(id, e) : refusal(String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError e) {
      return refusal("Its plugin failed: " + e);
    }
    try {
      tasks.accepted(id, handle);
    } catch (IOException e) {
      return uncertain(id, e);
    }
    tasks.handle(id).ifPresent(accepted -> look(id, accepted));
    return TAKEN;
  }

  /** A forgotten SGA registers again and lists its commands, which settles the matter. */
  private SubmitAnswer uncertain(String id, Exception cause) {
    tasks.cutOff(id);
    service.present().ifPresent(service::drop);
    return new SubmitAnswer(
        0,
        "%s. It may have taken %s, so no other SGA was asked. 'sga status' lists the command until the SGA is back and says that it has not"
            .formatted(cause.getMessage(), id),
        true,
        true);
  }

  private boolean canTerminate() {
    return service.registration().properties().entrySet().stream()
        .anyMatch(
            action ->
                action.getKey().startsWith(JOB_CONTROL_ACTIONS.value)
                    && action.getValue().equals(JobControlAction.TERMINATE.toString()));
  }

  private void terminate(String id, SGACommandOperations handle) {
    try {
      handle.control(JobControlAction.TERMINATE, null);
      told.add(id);
    } catch (InvalidTransitionException alreadyEnding) {
      told.add(id);
    } catch (UserException | RuntimeException e) {
      Progress seen = tasks.lastSeen(id);
      tasks.see(
          id,
          new Progress(seen.phase(), "Cannot cancel it yet: " + e, seen.node(), seen.attempts()));
    }
  }

  private void look(String id, SGACommandOperations handle) {
    try {
      RunningCommandInfo info = handle.getRunningCommandInfo();
      tasks.see(id, progressOf(Registration.toMap(info.processData[0])));
    } catch (RuntimeException ignored) {
      // The task may just have been reported. What was last seen stands until the next poll.
    }
  }

  /** Only a report ends a task, whatever a poll says. */
  private static Progress progressOf(Map<String, String> process) {
    String plain =
        switch (Objects.toString(process.get(COMMAND_STATE.value))) {
          case "RUNNING" -> "running";
          case "SLEEPING" -> "suspended";
          case "FINISHED" -> "publishing";
          default -> "queued";
        };
    String attempts = process.getOrDefault("sga_attempts", plain.equals("queued") ? "0" : "1");
    return new Progress(
        process.getOrDefault("sga_phase", plain).replaceAll("^(finished|lost)$", "publishing"),
        process.getOrDefault("sga_wait_reason", ""),
        process.getOrDefault(COMMAND_EXEC_HOST.value, ""),
        Integer.parseInt(attempts));
  }

  private static SubmitAnswer refusal(String reason) {
    return new SubmitAnswer(0, reason, false, false);
  }
}
