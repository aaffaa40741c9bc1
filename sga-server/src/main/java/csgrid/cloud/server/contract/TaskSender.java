package csgrid.cloud.server.contract;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.core.daemon.HostLayout;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.Shell;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.host.FileMaps;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.Invocation;
import csgrid.cloud.protocol.supervisor.Supervisor;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import sgaidl.COMMAND_EXECUTION_OUTPUT_PATH;
import sgaidl.COMMAND_EXECUTION_PATH;
import sgaidl.COMMAND_EXECUTION_SANDBOX_PATHS_SEQ;
import sgaidl.Pair;

/** Lays a task out as CSGrid would, and puts its files in place. One thread uses it at a time. */
final class TaskSender {
  static final String PROGRAMS = "algorithms";

  static final String SCRIPT = "run.sh";

  private static final String SOURCE = "source";
  private static final String PLAIN_VERSION = "v_001_000_000";

  /** What is sent in a task's own folder, and so need not come back. */
  static final Set<String> OWN_FILES =
      Set.of(SCRIPT, SOURCE, "command", "supervisor.sh", ".gitignore");

  private final SgaFolder folder;
  private final TreeStore trees;
  private final Transfer transfer;
  private final Settings settings;

  /** Only copies made by this process are used again, since a power cut may have cut others. */
  private final Map<String, Path> checkouts = new HashMap<>();

  /** The copies that some task has been sent, and the programs' folders that hold one. */
  private final Set<String> sent = new HashSet<>();

  /** The arguments of {@code executeCommand}. */
  record Call(String line, List<Pair> parameters) {}

  TaskSender(SgaFolder folder, TreeStore trees, Transfer transfer, Settings settings) {
    this.folder = folder;
    this.trees = trees;
    this.transfer = transfer;
    this.settings = settings;
  }

  /** The paths hold the user's name, because that is where an SGA looks for it. */
  Placement place(Task task, Demands demands, Registration sga) throws IOException {
    ProjectFiles project = requireNonNull(task.project());
    String tree = project.tree();
    if ((tree == null) != (sga.delivery() == Delivery.SHARED_DISK)) {
      throw new IOException("The SGA has just changed how it gets files. Submit again");
    }
    String name = Placement.folderName(task.commandId());
    String projectName = project.path().substring(project.path().lastIndexOf('/') + 1);
    String owner = segment(demands.user()) + "/" + segment(projectName);
    return new Placement(
        sga.delivery(),
        project.path(),
        "sandbox/" + owner + "/" + name,
        "commands/" + owner + "/" + Placement.COMMANDS + "/" + name,
        tree,
        checkOut(tree, project.path()),
        null);
  }

  Call send(Task task, Demands demands, Registration sga, Placement at) throws IOException {
    boolean copied = at.delivery() != Delivery.SHARED_DISK;
    Path own = folder.ownFolder(at);
    String remoteOwn = at.sandbox() + "/" + at.ownPath();
    // The first task is sent the project itself, since it may stay the only one.
    boolean shares = sga.canShareProjects() && !sent.add(requireNonNull(at.checkout()));
    boolean nodeCopies = shares && !sga.copiesProjects();
    // An SGA finds the program's name before the first folder that is called "versions".
    String name = segment(demands.program()).replaceFirst("^versions$", "_versions");
    String versions = PROGRAMS + "/" + name + "/versions/";
    String remoteProgram =
        versions + (nodeCopies ? at.checkout() : PLAIN_VERSION) + "/bin/" + segment(sga.platform());
    Path program = folder.part(remoteProgram);
    writeScripts(task, own, copied ? sga.onNode(at.sandbox()) : at.project());

    Map<String, String> parameters = new TreeMap<>(demands.parameters());
    parameters.remove(HostLayout.PROJECT_COPY);
    if (at.delivery() == Delivery.TRANSFER_PLUGIN) {
      transfer.createFolder(remoteProgram);
      if (nodeCopies) {
        Files.writeString(own.resolve(SOURCE), sga.onNode(sendOnce(at, remoteProgram)));
        transfer.createFolder(at.sandbox());
      } else if (shares) {
        sendOnce(at, versions + at.checkout());
        parameters.put(HostLayout.PROJECT_COPY, requireNonNull(at.checkout()));
        transfer.createFolder(at.sandbox());
      } else {
        transfer.send(checkoutOf(at), at.sandbox());
      }
      transfer.send(own, remoteOwn);
    } else if (at.delivery() == Delivery.FILE_MAPS) {
      FileMaps maps = new FileMaps();
      maps.input(program, remoteProgram);
      maps.input(checkoutOf(at), at.sandbox());
      maps.input(own, remoteOwn);
      Path returned = folder.returned(task.commandId()).resolve(ResultCollector.CHANGED);
      maps.output(Files.createDirectories(returned), at.sandbox());
      parameters.putAll(maps.parameters());
    }
    String ownOnNode = copied ? sga.onNode(remoteOwn) : own.toString();
    parameters.put(
        COMMAND_EXECUTION_PATH.value, copied ? sga.onNode(remoteProgram) : program.toString());
    parameters.put(COMMAND_EXECUTION_OUTPUT_PATH.value, ownOnNode + "/" + Placement.LOGS);
    parameters.put(COMMAND_EXECUTION_SANDBOX_PATHS_SEQ.value + ".1", own.getFileName().toString());

    List<String> line = new ArrayList<>(List.of("/bin/sh", ownOnNode + "/" + SCRIPT));
    if (copied) {
      line.add("list");
    }
    if (!sga.supervises()) {
      line.add("supervise");
    } else if (demands.administrator()) {
      line.add(HostLayout.ADMINISTRATOR);
    }
    return new Call(
        Shell.join(line),
        parameters.entrySet().stream()
            .map(entry -> new Pair(entry.getKey(), entry.getValue()))
            .toList());
  }

  /** Removes all that a task has here and on the SGA's side. */
  void remove(String taskId, Placement at) throws IOException {
    FileTrees.delete(folder.ownFolder(at));
    FileTrees.delete(folder.returned(taskId));
    if (at.delivery() == Delivery.TRANSFER_PLUGIN) {
      transfer.remove(at.sandbox());
    }
  }

  /** Files that are left over must not keep a refused task from the next SGA. */
  void discard(String taskId, Placement at) {
    try {
      remove(taskId, at);
    } catch (IOException ignored) {
      // The refusal says what is wrong with the SGA.
    }
  }

  void removeCheckoutsExcept(Set<String> inUse) throws IOException {
    for (Path checkout : FileTrees.list(folder.checkouts())) {
      if (!inUse.contains(checkout.getFileName().toString())) {
        checkouts.values().remove(checkout);
        removeSharedCopies(checkout.getFileName().toString());
        FileTrees.delete(checkout);
      }
    }
  }

  /** Gives the place of the copy that tasks share. */
  private String sendOnce(Placement at, String parent) throws IOException {
    String source = parent + "/project";
    if (!sent.contains(source)) {
      folder.part(parent);
      transfer.createFolder(parent);
      transfer.send(checkoutOf(at), source);
      sent.add(source);
    }
    return source;
  }

  /** Each has an empty folder of the same name here, by which a later server finds it too. */
  private void removeSharedCopies(String checkout) throws IOException {
    sent.removeIf(name -> name.equals(checkout) || name.contains("/" + checkout + "/"));
    for (Path program : FileTrees.list(folder.part(PROGRAMS))) {
      Path version = program.resolve("versions").resolve(checkout);
      if (Files.isDirectory(version)) {
        transfer.remove(folder.path().relativize(version).toString());
        FileTrees.delete(version);
      }
    }
  }

  private @Nullable String checkOut(@Nullable String tree, String project) throws IOException {
    if (tree == null) {
      return null;
    }
    Path checkout = checkouts.get(tree + project);
    if (checkout == null) {
      checkout = Files.createTempDirectory(folder.checkouts(), "");
      trees.checkout(tree, checkout);
      new AbsoluteLinks(trees.read(tree), project).makeRelativeIn(checkout);
      checkouts.put(tree + project, checkout);
    }
    return checkout.getFileName().toString();
  }

  private Path checkoutOf(Placement at) throws IOException {
    return folder.checkouts().resolve(requireNonNull(at.checkout()));
  }

  private void writeScripts(Task task, Path own, String workingFolder) throws IOException {
    byte[] invocation;
    try {
      invocation =
          Invocation.of(Placement.folderName(task.commandId()), task, workingFolder)
              .logLimit(settings.get(CommandSettings.LOG_LIMIT))
              .leftoverWait(settings.get(CommandSettings.LEFTOVER_WAIT))
              .grace(settings.get(CommandSettings.TERMINATE_GRACE))
              .build()
              .encode();
    } catch (IllegalArgumentException e) {
      throw new IOException("No machine could start the command: " + e.getMessage(), e);
    }
    FileTrees.delete(own);
    Files.createDirectories(own);
    Files.write(own.resolve("command"), invocation);
    Files.write(own.resolve("supervisor.sh"), Supervisor.script());
    try (InputStream script = requireNonNull(TaskSender.class.getResourceAsStream(SCRIPT))) {
      Files.copy(script, own.resolve(SCRIPT));
    }
    // CSGrid's layout puts this folder inside the command's copy of the project.
    Files.writeString(own.resolve(".gitignore"), "*\n");
  }

  private static String segment(String name) {
    return name.isEmpty() ? "_" : FileNames.printable(name).replaceAll("^\\.|[/\\\\]", "_");
  }
}
