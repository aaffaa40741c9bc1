package csgrid.cloud.ssh.trees;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.output.DeclaredOutputs;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.tar.TarDownload;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.store.result.ImmutableRefusal;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings what an ended attempt has changed into a folder of the server. */
final class ChangeFetcher {
  private static final ShellScript PACK = new ShellScript(ChangeFetcher.class, "pack.sh");

  /** Well within what one command line may hold, at four bytes a character. */
  private static final int BATCH_CHARACTERS = 200_000;

  private final ScriptHost host;
  private final HostAttempt attempt;
  private final ReturnedFolder folder;

  ChangeFetcher(ScriptHost host, HostAttempt attempt) {
    this.host = host;
    this.attempt = attempt;
    this.folder = attempt.staging;
  }

  /** Of a project, only the declared outputs come, and the outcome names those that are lacking. */
  Returned fetch(Inventory before, Inventory after, Outcome outcome) throws IOException {
    Task task = attempt.task;
    ImmutableReturned.Builder builder = ImmutableReturned.builder().outcome(outcome);
    after.compare(before, attempt.trees(), builder);
    ImmutableReturned changed = builder.build();
    DeclaredOutputs declared = DeclaredOutputs.of(task);
    Returned fetched = download(task.project() == null ? changed : within(declared, changed));
    if (task.project() == null) {
      return fetched;
    }
    List<Refusal> lost = new ArrayList<>();
    for (Refusal refusal : fetched.refused()) {
      if (!refusal.reason().equals(Inventory.NOT_A_FILE)) {
        lost.add(
            ImmutableRefusal.of(
                inProject(TreePath.parse(refusal.path())).toString(), refusal.reason()));
      }
    }
    List<String> missing =
        declared.missingAmong(after.paths().stream().map(ChangeFetcher::inProject));
    return ImmutableReturned.copyOf(fetched)
        .withOutcome(DeclaredOutputs.reported(outcome, missing, lost));
  }

  static TreePath inProject(TreePath path) {
    return TreePath.parse(path.below(TreeStore.PROJECT));
  }

  private static ImmutableReturned within(DeclaredOutputs declared, ImmutableReturned changed) {
    Predicate<TreePath> covered = path -> declared.covers(inProject(path));
    List<TreePath> files = kept(changed.files(), covered);
    Map<String, String> links = new LinkedHashMap<>(changed.links());
    links.keySet().removeIf(path -> !covered.test(TreePath.parse(path)));
    Set<TreePath> onTheWay = new HashSet<>();
    Stream.of(files, kept(changed.folders(), covered))
        .flatMap(List::stream)
        .forEach(path -> onTheWay.addAll(path.ancestors()));
    links.keySet().forEach(path -> onTheWay.addAll(TreePath.parse(path).ancestors()));
    return changed
        .withFiles(files)
        .withLinks(links)
        .withFolders(kept(changed.folders(), covered.or(onTheWay::contains)))
        .withRemoved(kept(changed.removed(), covered))
        .withRefused(
            kept(
                changed.refused(),
                refusal -> declared.reaches(inProject(TreePath.parse(refusal.path())))));
  }

  private static <T> List<T> kept(List<T> all, Predicate<T> which) {
    return all.stream().filter(which).collect(Collectors.toList());
  }

  private Returned download(ImmutableReturned wanted) throws IOException {
    FileTrees.delete(folder.files);
    Files.createDirectories(folder.files);
    Map<String, String> reasons = new HashMap<>();
    for (Iterator<TreePath> rest = wanted.files().iterator(); rest.hasNext(); ) {
      downloadBatch(rest).forEach(refusal -> reasons.put(refusal.path(), refusal.reason()));
    }
    List<TreePath> arrived = new ArrayList<>();
    List<Refusal> refused = new ArrayList<>(wanted.refused());
    for (TreePath path : wanted.files()) {
      if (Files.isRegularFile(ReturnedFolder.below(folder.files, path), NOFOLLOW_LINKS)) {
        arrived.add(path);
      } else {
        String reason = reasons.getOrDefault(path.toString(), "the machine did not send it");
        refused.add(ImmutableRefusal.of(path.toString(), reason));
      }
    }
    return wanted.withFiles(arrived).withRefused(refused);
  }

  private List<Refusal> downloadBatch(Iterator<TreePath> rest) throws IOException {
    List<String> words = new ArrayList<>(Collections.singleton(attempt.root));
    for (int characters = 0; rest.hasNext() && characters < BATCH_CHARACTERS; ) {
      String name = "./" + rest.next();
      words.add(name);
      characters += name.length() + 1;
    }
    return TarDownload.fetch(host, PACK.withAll(words), folder.files);
  }
}
