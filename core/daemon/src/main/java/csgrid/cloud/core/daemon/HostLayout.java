package csgrid.cloud.core.daemon;

import csgrid.cloud.core.needs.Requester;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Task;
import java.util.List;

/**
 * Finds a command's sandbox, user and program in its paths, since CSGrid does not state them. The
 * paths come as parameters, to which a host may let its users add. Only the command line is surely
 * the host's own, so the paths are checked against it.
 */
public final class HostLayout {
  /** The last word of a command line by which our own server vouches for an administrator. */
  public static final String ADMINISTRATOR = "as-administrator";

  /**
   * The parameter by which our own server names a project that it has sent once for many commands.
   * That lies in {@code algorithms/NAME/versions/VALUE/project}.
   */
  public static final String PROJECT_COPY = "shared_project_copy";

  /** The registered property that says whether the SGA takes that parameter. */
  public static final String COPIES_PROJECTS = "sga_copies_projects";

  private static final String VERSIONS = "versions";
  private static final String COMMANDS = ".cmds";

  private HostLayout() {}

  /** The logs go to {@code SANDBOX/.cmds/COMMAND/logs}. A user may give a project any name. */
  static TreePath sandbox(TreePath output) {
    int end = output.segments().lastIndexOf(COMMANDS);
    return end < 0 ? output : output.prefix(end);
  }

  /** CSGrid's path is {@code algorithms/NAME/versions/...}. All versions share a name. */
  static String program(Task task) {
    List<String> path = task.program().segments();
    int versions = path.indexOf(VERSIONS);
    return versions > 0 ? path.get(versions - 1) : String.join("/", path);
  }

  /** Only a name is taken, so that no parameter can lead to another user's sandbox. */
  static TreePath projectCopy(Task task, String name) {
    int versions = task.program().segments().indexOf(VERSIONS);
    if (versions < 0 || !name.matches("\\w+")) {
      throw new IllegalArgumentException(PROJECT_COPY + " is for sga serve to set. Leave it out");
    }
    return task.program().prefix(versions + 1).resolve(name).resolve("project");
  }

  /**
   * A copied sandbox is {@code USER/PROJECT/COMMAND}. On a shared disk it is {@code USER/PROJECT}.
   *
   * @throws IllegalArgumentException if the command's script lies in another sandbox than its logs
   */
  static Requester requester(Task task) {
    List<String> sandbox = task.sandbox().segments();
    TreePath own = task.outputFolder().prefix(sandbox.size() + 2);
    String line = unquoted(task.commandLine());
    boolean vouched =
        own.depth() == sandbox.size() + 2
            && line.contains(unquoted(task.rootFolder() + "/" + own + "/"));
    if (!vouched && line.contains("/" + COMMANDS + "/")) {
      throw new IllegalArgumentException(
          "csbase_command_output_path must lie beside the command's script. Let the host set it");
    }
    boolean copied = sandbox.get(sandbox.size() - 1).equals(own.name());
    int user = sandbox.size() - (copied ? 3 : 2);
    if (user < 0) {
      // The id holds only the start of the name.
      return Requester.unproven(task.commandId().replaceFirst("(?s)@.*", ""));
    }
    return vouched
        ? Requester.of(sandbox.get(user), line.endsWith(" " + ADMINISTRATOR))
        : Requester.unproven(sandbox.get(user));
  }

  private static String unquoted(String text) {
    return text.replaceAll("['\"\\\\]", "").replaceAll("/+", "/");
  }
}
