package csgrid.cloud.transfer.ssh;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.FileNames;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.script.ScriptResult;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.tar.LinkRule;
import csgrid.cloud.ssh.tar.TarDownload;
import csgrid.cloud.ssh.tar.TarUpload;
import csgrid.cloud.store.Links;
import csgrid.cloud.store.content.SandboxMirror;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.Refusal;
import csgrid.cloud.transfer.RemoteTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A folder on an SSH host. Each call is one run of {@code tree.sh}. */
final class SshTree implements RemoteTree {
  private static final ShellScript SCRIPT = new ShellScript(SshTree.class, "tree.sh");

  /** The segments of sandbox/USER/PROJECT/COMMAND. Below them a command may have left links. */
  private static final int SANDBOX_DEPTH = 4;

  private static final TreePath SANDBOXES = TreePath.of("sandbox");
  private static final String NOTE = ".link-not-copied.txt";
  private static final int REFUSALS_SHOWN = 10;
  private static final Pattern LISTED =
      Pattern.compile("(-?\\d{1,15}) \\S+ [\\d:]+\\.(\\d{3})\\d* \\S+ (.*)", Pattern.DOTALL);

  /** Asked once for each host. */
  private static final Map<SshHost, Boolean> HAS_GNU_TAR =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final SshHost host;
  private final String root;

  SshTree(SshHost host, String root) {
    this.host = host;
    this.root = root;
  }

  @Override
  public void upload(Path local, TreePath remote) throws IOException {
    boolean isFolder =
        Files.readAttributes(local, BasicFileAttributes.class, NOFOLLOW_LINKS).isDirectory();
    if (remote.depth() == 0 && !isFolder) {
      throw new StoreException("The remote root is a folder; name a path below it");
    }
    String stage = ".sga-" + UUID.randomUUID().toString().replace("-", "") + ".part";
    (hasGnuTar() ? new TarUpload().withHoles() : new TarUpload())
        .add(SandboxMirror.source(local, remote), "new/" + remote.name())
        .add(new byte[0], 0600, "whole")
        .pipeTo(host, script(remote.parent(), "receive", stage, isFolder ? "folder" : "file"))
        .orThrow("write to " + this);
  }

  @Override
  public void download(TreePath remote, Path local) throws IOException {
    Path base = local;
    Path below = Paths.get("");
    for (TreePath mirrored = remote;
        mirrored.depth() > SANDBOX_DEPTH;
        mirrored = mirrored.parent()) {
      Path parent = base.getParent();
      if (parent == null
          || !mirrored.name().equals(FileNames.textOf(requireNonNull(base.getFileName())))) {
        break;
      }
      below = FileNames.toPath(mirrored.name()).resolve(below);
      base = parent;
    }
    Map<String, String> unsafe = new HashMap<>();
    LinkRule links =
        (name, target) -> {
          Optional<String> safe = safeTarget(remote.parent().resolve(name), target);
          if (!safe.isPresent()) {
            unsafe.put(name.toString(), target);
          }
          return safe;
        };
    List<Refusal> refused = new ArrayList<>();
    for (Refusal refusal :
        TarDownload.fetchTree(host, about(remote, "send"), remote.name(), base, below, links)) {
      String target = unsafe.get(refusal.path());
      if (target == null) {
        refused.add(refusal);
      } else {
        TreePath name = TreePath.parse(refusal.path());
        Path top = (Files.isDirectory(base) ? RealPath.of(base) : RealPath.ofName(base)).path();
        leaveNote(
            RealPath.exact(top.resolve(below)).resolve(name.relativeTo(name.prefix(1))), target);
      }
    }
    if (!refused.isEmpty()) {
      throw new StoreException(
          "Left out "
              + refused.size()
              + " and copied the rest. "
              + refused.stream()
                  .limit(REFUSALS_SHOWN)
                  .map(Refusal::toString)
                  .collect(Collectors.joining(". ")));
    }
  }

  @Override
  public void createFolder(TreePath remote) throws IOException {
    host.run(script(remote, "make_folder")).orThrow("write to " + this);
  }

  @Override
  public void remove(TreePath remote) throws IOException {
    if (remote.depth() == 0) {
      throw new StoreException("The remote root cannot be removed; name a path below it");
    }
    host.run(about(remote, "remove")).orThrow("write to " + this);
  }

  @Override
  public boolean exists(TreePath remote) throws IOException {
    return host.run(about(remote, "exists")).orThrow("read " + this).stdoutText().equals("yes\n");
  }

  @Override
  public Map<TreePath, Long> times(TreePath remote) throws IOException {
    ScriptResult listing = host.run(about(remote, "list"));
    // A running command may delete a file between find and stat.
    if (!Arrays.stream(listing.stderr().split("\n"))
        .allMatch(line -> line.endsWith("No such file or directory") && line.contains("'./"))) {
      listing.orThrow("read " + this);
    }
    Map<TreePath, Long> times = new LinkedHashMap<>();
    for (String record : FileNames.fromBytes(listing.stdout()).split("//\n", -1)) {
      if (record.isEmpty()) {
        continue;
      }
      Matcher parts = LISTED.matcher(record);
      TreePath path = parts.matches() ? remote.parent().resolve(parts.group(3)) : null;
      if (path == null || !path.startsWith(remote)) {
        throw new StoreException("The stat program of " + this + " is not GNU's or BusyBox's");
      }
      times.put(path, Long.parseLong(parts.group(1)) * 1000 + Integer.parseInt(parts.group(2)));
    }
    return times;
  }

  @Override
  public String toString() {
    return "'" + root + "' on " + host.target();
  }

  /** An error might end the host's copying, and the command's other results would be lost. */
  private static void leaveNote(RealPath link, String target) throws IOException {
    String text =
        "The command made a link to '"
            + FileNames.printable(target)
            + "' here. It was not copied, because it may lead out of the command's folder.\n";
    link.parent()
        .makeFolders()
        .child(FileNames.toPath(FileNames.textOf(link.name()) + NOTE))
        .inFolder(
            here -> {
              Files.deleteIfExists(here);
              return Files.write(here, FileNames.toBytes(text), StandardOpenOption.CREATE_NEW);
            });
  }

  /** CSGrid would follow a command's link on the server, and show its user what lies there. */
  private Optional<String> safeTarget(TreePath path, String target) {
    if (!path.startsWith(SANDBOXES) || path.depth() <= SANDBOX_DEPTH) {
      return Optional.of(target);
    }
    TreePath sandbox = path.prefix(SANDBOX_DEPTH);
    return Optional.of(Entry.link(path, target, 0))
        .map(
            link ->
                target.startsWith("/")
                    ? Links.relative(link, sandbox, FileNames.toPath(root + "/" + sandbox))
                    : link)
        .filter(link -> Links.isConfined(link, sandbox))
        .map(Entry::linkTarget);
  }

  private String about(TreePath remote, String function) {
    return script(remote.parent(), function, remote.name());
  }

  private String script(TreePath folder, String... call) {
    List<String> words = new ArrayList<>();
    words.add(root);
    Collections.addAll(words, call);
    words.addAll(folder.segments());
    return SCRIPT.withAll(words);
  }

  private boolean hasGnuTar() throws IOException {
    Boolean known = HAS_GNU_TAR.get(host);
    if (known == null) {
      known = host.run(script(TreePath.ROOT, "has_gnu_tar")).exitCode() == 0;
      HAS_GNU_TAR.put(host, known);
    }
    return known;
  }
}
