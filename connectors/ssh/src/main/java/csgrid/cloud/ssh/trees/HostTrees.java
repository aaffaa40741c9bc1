package csgrid.cloud.ssh.trees;

import csgrid.cloud.files.FileVersion;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The unpacked trees on one host. Each is sent once, and one call sends at a time. */
public final class HostTrees {
  private static final Logger LOG = LoggerFactory.getLogger(HostTrees.class);
  private static final ShellScript SCRIPT = new ShellScript(HostTrees.class, "trees.sh");
  private static final Pattern WANTED = Pattern.compile("(sparse|dense)\n(\\d{1,15})\n(/.*)\n");

  /** Well within what one command line may hold. */
  private static final int MOST_REMOVALS = 500;

  private final ScriptHost host;
  private final String folder;
  private final TreeStore store;
  private final String advice;
  private @Nullable String lastProject;

  /** What the host does with a project's tree. */
  public enum Use {
    /** One command takes it. */
    TAKEN,
    /** Commands get copies at once, so other projects may go to make room. */
    COPIED_NOW,
    /** Commands get copies when their turn comes. */
    COPIED_LATER
  }

  /** The advice is what else a user can do if the host's disk is too small. */
  public HostTrees(ScriptHost host, String folder, TreeStore store, String advice) {
    this.host = host;
    this.folder = folder;
    this.store = store;
    this.advice = advice;
  }

  /**
   * Sees that the host has a project's tree under its hash. A pipeline's trees are much alike, so
   * where it can the host makes one from the last.
   *
   * @throws StoreException if it has no room
   */
  public void sendProject(String tree, Use use) throws IOException {
    TreeTar tar = new TreeTar(store, tree, false);
    long bytes = tar.dataBytes() * (use == Use.TAKEN ? 1 : 2);
    Matcher wanted = offer("The project needs", tree, bytes, use != Use.COPIED_LATER);
    if (wanted != null && !(use != Use.TAKEN && derive(tree, tar, wanted))) {
      upload(tree, tar, wanted);
    }
    lastProject = tree;
  }

  /** The same for an image or a mount, under {@link HostView#nameOfShown}. */
  public void sendShown(String tree) throws IOException {
    String name = HostView.nameOfShown(tree);
    TreeTar tar = new TreeTar(store, tree, true);
    Matcher wanted = offer("An image or a mount needs", name, tar.dataBytes(), false);
    if (wanted != null) {
      upload(name, tar, wanted);
    }
  }

  /**
   * Unpacks a part of a tree over what a folder holds, and keeps no copy of it.
   *
   * @throws StoreException if it needs more than this room
   */
  public void unpack(String tree, Predicate<TreePath> part, String into, long roomKb)
      throws IOException {
    TreeTar tar = new TreeTar(store, tree, false).only(part);
    requireRoom("The inputs need", tar.dataBytes(), roomKb);
    String form = call("ask for the host's tar", Collections.singletonList("tar_form"));
    tar.upload(form.equals("sparse\n")).sendTo(host, into);
  }

  /** Removes all trees but those with these names, and a few that were used last. */
  public void keepOnly(Set<String> names, int recent) throws IOException {
    List<Object> words = new ArrayList<>(Arrays.asList("keep_only", recent));
    words.addAll(names);
    call("remove old trees", words);
  }

  private void requireRoom(String subject, long bytes, long roomKb) throws StoreException {
    if (bytes >> 10 > roomKb) {
      throw new StoreException(
          String.format(
              Locale.ROOT,
              "%s %,d MB on the machine, which has room for %,d MB. Send less, or %s",
              subject,
              bytes >> 20,
              roomKb >> 10,
              advice));
    }
  }

  private @Nullable Matcher offer(String subject, String name, long bytes, boolean spare)
      throws IOException {
    String answer =
        call("make room for files", Arrays.asList("offer", name, bytes >> 10, spare ? "yes" : ""));
    if (answer.isEmpty()) {
      return null;
    }
    Matcher wanted = WANTED.matcher(answer);
    if (!wanted.matches()) {
      throw new StoreException("The machine's df did not tell its free space. Check its system");
    }
    requireRoom(subject, bytes, Long.parseLong(wanted.group(2)));
    return wanted;
  }

  private void upload(String name, TreeTar tar, Matcher wanted) throws IOException {
    tar.upload(wanted.group(1).equals("sparse")).sendTo(host, wanted.group(3));
    call("keep the files that were sent", Arrays.asList("name", wanted.group(3), name));
  }

  /** Returns false if the tree must be sent whole. */
  private boolean derive(String tree, TreeTar whole, Matcher wanted) throws IOException {
    String base = lastProject;
    if (base == null) {
      return false;
    }
    try {
      Map<TreePath, FileVersion> old = store.read(base).versions();
      List<TreePath> stale = whole.staleIn(old);
      TreeTar rest = whole.without(old);
      if (stale.size() > MOST_REMOVALS || rest.weight() > whole.weight() / 2) {
        return false;
      }
      List<Object> words = new ArrayList<>(Arrays.asList("derive", base, wanted.group(3)));
      stale.forEach(path -> words.add("./" + path));
      call("link the last tree's files", words);
      upload(tree, rest, wanted);
      return true;
    } catch (ScriptFailedException | StoreException e) {
      LOG.debug("Tree {} is sent whole: {}", tree, e.getMessage());
      call("remove files that were half sent", Arrays.asList("remove", wanted.group(3)));
      return false;
    }
  }

  private String call(String action, List<?> words) throws IOException {
    List<Object> all = new ArrayList<>(words);
    all.add(0, folder);
    return host.run(SCRIPT.withAll(all)).orThrow(action).stdoutText();
  }
}
