package csgrid.cloud.protocol.supervisor;

import static csgrid.cloud.files.Shell.quote;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.message.Capability;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.Mount;
import csgrid.cloud.protocol.message.ProjectFiles;
import csgrid.cloud.protocol.message.Step;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.view.RootFiles;
import csgrid.cloud.protocol.view.ShownPaths;
import csgrid.cloud.protocol.view.SyscallFilter;
import csgrid.cloud.protocol.view.TaskSteps;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** What view.sh is to show a command on a machine that has no executor. */
@Value.Immutable
public abstract class HostView {
  /** The folder of unpacked trees. It lies beside the folders that hold invocations. */
  public static final String TREES = ".snapshots";

  private static final String UNPACKED = "\"${invocation%/*}\"/../" + TREES + "/";
  private static final List<String> NAME_FILES =
      Arrays.asList("passwd", "group", "hosts", "resolv.conf");

  /** Whether a command without an image is kept from the machine's files: {@code sga_sandbox}. */
  public enum Containment {
    NONE,
    /** Where the machine allows it. */
    AUTO,
    FULL
  }

  public abstract Task task();

  /** Where the command is to see its working folder. */
  public abstract String visibleFolder();

  public abstract Containment containment();

  /** Whether a command that {@link #containment} covers still has the network. */
  public abstract boolean network();

  @Value.Default
  public boolean gpus() {
    return false;
  }

  /** Each image's files, by the hash of its tree. */
  public abstract Function<String, RootFiles> images();

  /** The name among the {@link #TREES} of an image or a mount. */
  public static String nameOfShown(String tree) {
    return "shown-" + tree;
  }

  /** Whether the task cannot run among the machine's own files. */
  public static boolean isNeededBy(Task task) {
    return !reason(task).isEmpty();
  }

  /** Whether its words or variables would lead past its copy, to the project itself. */
  public static boolean namesItsProject(Task task) {
    ProjectFiles project = task.project();
    if (project == null || project.tree() == null) {
      return false;
    }
    Pattern path = Pattern.compile("(?<![\\w.-])" + Pattern.quote(project.path()) + "(?![\\w.-])");
    return Stream.concat(task.argv().stream(), task.environment().values().stream())
        .anyMatch(path.asPredicate());
  }

  /** The variables of view.sh that are the same for every step. */
  final String common() {
    boolean full = containment() == Containment.FULL;
    StringBuilder filter = new StringBuilder();
    for (byte next : SyscallFilter.program()) {
      filter.append('\\').append(Integer.toOctalString(next & 0xff));
    }
    return "view=yes\n"
        + assign("needs", whyNeeded())
        + assign("offline", containment() == Containment.NONE || network() ? "" : "yes")
        + assign("strict", full ? "yes" : "")
        + assign("gpus", gpus() ? "yes" : "")
        + assign("home", home())
        + assign("system", String.join(" ", ShownPaths.SYSTEM))
        + assign("etc", String.join(" ", ShownPaths.ETC))
        + assign("hardware", ShownPaths.HARDWARE)
        + assign("driver_libraries", ShownPaths.DRIVER_LIBRARIES)
        + assign("filter", filter.toString());
  }

  /** The variables and functions for one step. It adds the drivers to the step's variables. */
  final String of(Step step, Map<String, String> variables) throws IOException {
    Image image = step.image();
    RootFiles root = image == null ? null : images().apply(image.tree());
    if (root != null) {
      root.checkKernelFolders();
      if (gpus()) {
        ShownPaths.addDrivers(variables);
      }
    }
    String folder = step.workingFolder();
    return "image="
        + (image == null ? "" : UNPACKED + quote(nameOfShown(image.tree())))
        + "\n"
        + assign("contained", root != null || containment() != Containment.NONE ? "yes" : "")
        + assign("drivers", root != null && gpus() ? root.mountPoint(ShownPaths.DRIVERS) : "")
        + assign("workdir", folder == null ? visibleFolder() : folder)
        + assign("stdin", stream(step.stdin()).replaceFirst("^/dev/null$", ""))
        + assign("stdout", stream(step.stdout()))
        + assign("stderr", stream(step.stderr()))
        + layout(step, root).functions();
  }

  private ViewLayout layout(Step step, @Nullable RootFiles root) throws IOException {
    ViewLayout layout = new ViewLayout(root);
    if (root != null) {
      layout.makeFolder(home());
    }
    if (root != null || containment() != Containment.NONE) {
      layout.noteHome(home());
      for (String name : NAME_FILES) {
        layout.showNames(name);
      }
      if (task().project() == null && !task().program().startsWith(task().sandbox())) {
        String program = task().rootFolder() + "/" + task().program();
        layout.showReadOnly(quote(program), program);
      }
    }
    for (Mount mount : task().mounts()) {
      ShownPaths.check("a mount", mount.path());
      String tree = mount.tree();
      String source = tree == null ? quote(mount.path()) : UNPACKED + quote(nameOfShown(tree));
      layout.showReadOnly(source, mount.path());
    }
    for (String path : TaskSteps.outermostBoundPaths(task())) {
      layout.share(path);
    }
    layout.showProject(visibleFolder());
    String folder = step.workingFolder();
    if (folder != null && !folder.equals("/")) {
      layout.makeFolder(folder);
    }
    return layout;
  }

  private String whyNeeded() {
    if (isNeededBy(task())) {
      return reason(task());
    } else if (containment() == Containment.FULL) {
      return "sga_sandbox=full";
    }
    return namesItsProject(task())
        ? "a command that names its project's files by absolute instead of relative paths"
        : "";
  }

  private String home() {
    return visibleFolder().equals("/tmp") ? "/var/tmp" : "/tmp";
  }

  private static String reason(Task task) {
    Set<String> needs = task.requiredCapabilities();
    if (needs.contains(Capability.IMAGES)) {
      return "an image";
    }
    return needs.contains(Capability.MOUNTS)
        ? "a mount"
        : needs.contains(Capability.STEPS) ? "a task with steps" : "";
  }

  private static String stream(@Nullable String path) {
    return path == null || path.matches("/dev/std(out|err)") ? "" : "/" + TreePath.parse(path);
  }

  private static String assign(String name, String value) {
    return name + "=" + quote(value) + "\n";
  }
}
