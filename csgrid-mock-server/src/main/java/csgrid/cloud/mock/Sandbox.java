package csgrid.cloud.mock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.files.Shell;
import csgrid.cloud.host.Delivery;
import csgrid.cloud.host.FileMaps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sgaidl.COMMAND_EXECUTION_OUTPUT_PATH;
import sgaidl.COMMAND_EXECUTION_PATH;
import sgaidl.COMMAND_EXECUTION_SANDBOX_PATHS_SEQ;

/**
 * Where one command's files lie on each side. The SGA sees the layout that CSGrid uses. On the
 * server, the script and logs stay out of the project, so a user's own folder can serve as one.
 */
final class Sandbox {
  private static final String LOGS = "logs";
  private static final String SCRIPT = "script.ksh";

  /** CSGrid uses ksh, which a node may lack. The script needs only what every shell has. */
  private static final String SHELL = "/bin/sh";

  /** One bad file must not cost the others, but a run of failures means the link is down. */
  private static final int MAX_FAILURES_IN_A_ROW = 5;

  private final CommandRequest request;
  private final Host host;
  private final String name;
  private final Path commandFolder;
  private final FileRecord record = new FileRecord();
  private final Delivery delivery;
  private final @Nullable String root;
  private final String platform;
  private final String remoteProgram;
  private volatile Map<String, Long> timesSent = Collections.emptyMap();
  private volatile Map<String, String> fileMaps = Collections.emptyMap();

  /** A null {@code root} means that the SGA shares the server's disk, and nothing is copied. */
  Sandbox(
      Host host,
      String commandId,
      CommandRequest request,
      Delivery delivery,
      @Nullable String root,
      String platform) {
    this.request = request;
    this.host = host;
    this.name = commandId.replace('@', '_').replace('.', '_');
    // On a shared disk CSGrid's path names the user, and an SGA may read the name from it.
    String owner = delivery == Delivery.SHARED_DISK ? request.project.id() + "/.cmds" : "";
    // A command that release 0.1.0 prepared stays where it is.
    Path released = host.commandsFolder.resolve(name);
    this.commandFolder =
        Files.exists(released) ? released : host.commandsFolder.resolve(owner).resolve(name);
    this.delivery = delivery;
    this.root = root == null ? null : root.replaceAll("/+$", "");
    this.platform = platform;
    this.remoteProgram = request.program.remoteFolder(platform);
  }

  /** The sandbox that an earlier server sent, from what {@link #describe} gave. */
  static Sandbox restore(Host host, CommandFile file) {
    CommandRequest request =
        new CommandRequest(
            new Project(
                file.get("user"), file.get("project"), Paths.get(file.get("project_folder"))),
            new Program(
                file.get("program"), Paths.get(file.get("program_folder")), file.get("executable")),
            Collections.emptyList(),
            Collections.emptyList(),
            file.below("parameter."),
            file.below("note."));
    String root = file.find("root");
    Map<String, String> fileMaps = file.below("map.");
    Delivery copied = fileMaps.isEmpty() ? Delivery.TRANSFER_PLUGIN : Delivery.FILE_MAPS;
    Delivery delivery = root == null ? Delivery.SHARED_DISK : copied;
    Sandbox sandbox =
        new Sandbox(host, file.get("id"), request, delivery, root, file.get("platform"));
    sandbox.fileMaps = fileMaps;
    Map<String, Long> times = new HashMap<>();
    file.below("sent.").forEach((path, time) -> times.put(path, Long.parseLong(time)));
    sandbox.timesSent = times;
    return sandbox;
  }

  /** Enough to execute the command and to fetch its changes, once its files have been sent. */
  Map<String, String> describe() {
    Map<String, String> facts = new HashMap<>();
    facts.put("user", request.project.user());
    facts.put("project", request.project.name());
    facts.put("project_folder", request.project.folder().toString());
    facts.put("program", request.program.versionPath);
    facts.put("program_folder", request.program.folder().toString());
    facts.put("executable", request.program.executable());
    facts.put("platform", platform);
    if (root != null) {
      facts.put("root", root);
    }
    request.parameters.forEach((key, value) -> facts.put("parameter." + key, value));
    request.notes.forEach((key, value) -> facts.put("note." + key, value));
    fileMaps.forEach((key, value) -> facts.put("map." + key, value));
    timesSent.forEach((path, time) -> facts.put("sent." + path, time.toString()));
    return facts;
  }

  void writeScript() throws IOException {
    List<String> words = new ArrayList<>(request.arguments);
    words.add(0, programOnNode() + "/" + request.program.executable());
    String folder = Shell.quote(onNode(remoteFolder(), request.project.folder()));
    String script = "#!" + SHELL + "\ncd " + folder + " || exit\nexec " + Shell.join(words) + "\n";
    Files.createDirectories(commandFolder);
    Files.write(commandFolder.resolve(SCRIPT), script.getBytes(UTF_8));
  }

  void send(ISGADataTransfer transfer) throws IOException, SGADataTransferException {
    List<String> everything = Collections.singletonList("");
    Mirror project = projectMirror(transfer);
    project.createRemoteFolder();
    new Mirror(host, transfer, request.program.folder(), remoteProgram).send(everything, record);
    commandMirror(transfer).send(everything, record);
    timesSent = project.send(request.inputs, record);
  }

  /** Names what {@link #send} would copy, and what {@link #fetchChanges} would bring back. */
  void mapFiles() throws IOException {
    Path project = request.project.folder();
    FileMaps maps = new FileMaps();
    maps.input(request.program.folder(), remoteProgram);
    for (String input : request.inputs) {
      Path path = LocalTree.inside(project, input);
      if (!Files.exists(path, NOFOLLOW_LINKS)) {
        throw new NoSuchFileException(path.toString());
      }
      maps.input(
          path, remoteFolder() + (path.equals(project) ? "" : "/" + project.relativize(path)));
    }
    maps.input(commandFolder, remoteCommandFolder());
    maps.output(project, remoteFolder());
    maps.output(Files.createDirectories(outputFolder()), remoteCommandFolder() + "/" + LOGS);
    fileMaps = maps.parameters();
  }

  /**
   * Fetches the files whose time is not the one they were sent with. Comparing with the project's
   * present times instead would undo what its user has edited since.
   */
  void fetchChanges(ISGADataTransfer transfer) throws IOException, SGADataTransferException {
    List<String> failures = new ArrayList<>();
    int failuresInARow = 0;
    for (Map.Entry<String, Long> file : projectMirror(transfer).remoteTimes().entrySet()) {
      if (file.getValue().equals(timesSent.get(file.getKey()))) {
        continue;
      }
      try {
        fetch(transfer, file.getKey());
        failuresInARow = 0;
      } catch (IOException | SGADataTransferException e) {
        failures.add(e instanceof IOException ? e.toString() : e.getMessage());
        if (++failuresInARow == MAX_FAILURES_IN_A_ROW) {
          failures.add("The remaining files were not tried");
          break;
        }
      }
    }
    if (!failures.isEmpty()) {
      throw new SGADataTransferException(String.join("\n  ", failures));
    }
  }

  boolean isCopiedByHost() {
    return delivery == Delivery.TRANSFER_PLUGIN;
  }

  String commandLine() {
    return SHELL + " " + Shell.quote(commandFolderOnNode() + "/" + SCRIPT);
  }

  Map<String, String> parameters() {
    Map<String, String> parameters = new LinkedHashMap<>();
    parameters.put(COMMAND_EXECUTION_PATH.value, programOnNode());
    parameters.put(COMMAND_EXECUTION_OUTPUT_PATH.value, commandFolderOnNode() + "/" + LOGS);
    parameters.put(COMMAND_EXECUTION_SANDBOX_PATHS_SEQ.value + ".1", name);
    parameters.putAll(fileMaps);
    parameters.putAll(request.parameters);
    return parameters;
  }

  Project project() {
    return request.project;
  }

  Map<String, String> notes() {
    return Collections.unmodifiableMap(request.notes);
  }

  String remoteFolder() {
    return "sandbox/" + request.project.id() + "/" + name;
  }

  Path outputFolder() {
    return commandFolder.resolve(LOGS);
  }

  FileRecord record() {
    return record;
  }

  private void fetch(ISGADataTransfer transfer, String path)
      throws IOException, SGADataTransferException {
    String ownPrefix = ".cmds/" + name + "/";
    if (path.startsWith(ownPrefix)) {
      commandMirror(transfer).fetch(path.substring(ownPrefix.length()), record);
    } else if (projectMirror(transfer).fetch(path, record)) {
      record.fetched(path);
    }
  }

  private Mirror projectMirror(ISGADataTransfer transfer) {
    return new Mirror(host, transfer, request.project.folder(), remoteFolder());
  }

  private Mirror commandMirror(ISGADataTransfer transfer) {
    return new Mirror(host, transfer, commandFolder, remoteCommandFolder());
  }

  private String remoteCommandFolder() {
    return remoteFolder() + "/.cmds/" + name;
  }

  private String commandFolderOnNode() {
    return onNode(remoteCommandFolder(), commandFolder);
  }

  private String programOnNode() {
    return onNode(remoteProgram, request.program.folder());
  }

  private String onNode(String remote, Path shared) {
    return root == null ? shared.toString() : root + "/" + remote;
  }
}
