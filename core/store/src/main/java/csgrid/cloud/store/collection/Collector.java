package csgrid.cloud.store.collection;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.collection.CollectionReport.Kind;
import csgrid.cloud.store.content.Containers;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.log.LogRules;
import csgrid.cloud.store.log.LogTree;
import csgrid.cloud.store.log.LogTreeWriter;
import csgrid.cloud.store.object.ListedObject;
import csgrid.cloud.store.object.ObjectStore;
import csgrid.cloud.store.object.Pages;
import csgrid.cloud.store.object.Workers;
import csgrid.cloud.store.result.Results;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Deletes what nothing has referred to for the retention; docs/internals/store.md gives the rules.
 * It takes no lock, and may run beside writers and other collectors, or be cut short at any
 * request.
 */
public final class Collector {
  private final ObjectStore files;
  private final ObjectStore results;
  private final String filesName;
  private final CollectionRules rules;

  /** The name is that of the files container. */
  public Collector(
      ObjectStore files, ObjectStore results, String filesName, CollectionRules rules) {
    this.files = files;
    this.results = results;
    this.filesName = filesName;
    this.rules = rules;
  }

  /**
   * Notes in the results container which files container refers to it, so that a collector which
   * reads another one knows that it cannot see every reference.
   */
  public void claimResults() throws IOException {
    results.putIfAbsent(Layout.PARTNERS + filesName, new byte[0]);
  }

  /** A dry run writes nothing. */
  public CollectionReport collect(boolean dryRun) throws IOException {
    try (Workers workers = new Workers()) {
      return new Pass(workers, dryRun).run();
    }
  }

  /** One collection. */
  private final class Pass {
    private final Workers workers;
    private final boolean dryRun;
    private final CollectionReport report;
    private final LogTree tree;
    private final SandboxExpiry expiry;
    private final LiveObjects survey;

    Pass(Workers workers, boolean dryRun) throws IOException {
      // The service gives whole seconds, so an object may be a second younger than it looks.
      Instant cutoff =
          files.list(Layout.PINS, null, 1).time().minus(rules.retention()).minusSeconds(1);
      Containers containers = new Containers(files, results);
      this.workers = workers;
      this.dryRun = dryRun;
      this.report = new CollectionReport(dryRun);
      this.tree = new LogTree(containers, workers, LogRules.usual());
      this.expiry = new SandboxExpiry(files, new LogTreeWriter(tree, workers), rules);
      this.survey = new LiveObjects(containers, workers, expiry, cutoff, rules.retention());
    }

    CollectionReport run() throws IOException {
      survey.run();
      if (survey.unreadable.isEmpty()) {
        expireTrees();
      }
      report.setPinnedCommands(survey.pinnedCommands.size());
      for (String fault : survey.unreadable) {
        report.addProblem(
            fault
                + ". Nothing was removed, since it may refer to anything. Restore that blob, or"
                + " delete it to give up what it lists");
      }
      if (!survey.unreadable.isEmpty()) {
        emptyDamagedLogs();
        return report;
      }
      expiry.expire(dryRun, report);
      sweepFiles();
      if (ownsResults()) {
        for (String prefix : Arrays.asList(Layout.RESULTS, Results.CHECKPOINTS, Results.BUNDLES)) {
          sweep(
              results,
              prefix,
              Kind.RESULT,
              name -> survey.pinnedResults.contains(prefix + name.replaceFirst("/.*", "/")));
        }
        sweep(
            results,
            Layout.OUTPUT,
            Kind.LIVE_OUTPUT,
            name -> survey.pinnedResults.contains(Layout.RESULTS + name.split("/", 2)[0]));
        sweep(results, Layout.CONTENT, Kind.PRODUCED_CONTENT, this::isLiveContent);
        sweep(results, Layout.SCOPES, Kind.PRODUCED_CONTENT, this::isLiveInScope);
        sweep(results, Layout.DAMAGED, Kind.PRODUCED_CONTENT, name -> false);
      }
      if (!dryRun) {
        files.dropLeftovers(survey.cutoff);
        results.dropLeftovers(survey.cutoff);
        for (TreePath folder : survey.cluttered) {
          tree.log(folder).compactNow();
        }
      }
      return report;
    }

    /** The host empties a damaged log that it meets. This is for one that nobody uses any more. */
    private void emptyDamagedLogs() throws IOException {
      for (TreePath folder : survey.unreadableAndIdle) {
        if (!dryRun && tree.log(folder).emptyIfDamaged()) {
          report.addProblem(
              "The damaged folder '"
                  + folder
                  + "' had not changed for the retention, and has been emptied. The next collection"
                  + " will not stop for it");
        }
      }
    }

    private void sweepFiles() throws IOException {
      Map<ListedObject, String> dead = new HashMap<>(survey.deadLogs);
      dead.values().removeIf(survey.live::hasGeneration);
      delete(files, dead.keySet(), Kind.DEAD_LOG);
      sweep(files, Layout.RETIRED, Kind.RETIRED_LOG, survey.live::hasGeneration);
      sweep(files, Layout.CONTENT, Kind.UPLOADED_CONTENT, this::isLiveContent);
      sweep(files, Layout.SCOPES, Kind.UPLOADED_CONTENT, this::isLiveInScope);
    }

    /** A tree that was renewed since it was listed is not deleted, and then keeps its content. */
    private void expireTrees() throws IOException {
      Set<String> renewed = ConcurrentHashMap.newKeySet();
      workers.forEach(
          survey.expiredTrees,
          tree -> {
            if (dryRun || files.delete(tree)) {
              report.add(Kind.SNAPSHOT, tree.length());
            } else {
              renewed.add(tree.name().substring(Layout.TREES.length()));
            }
          });
      survey.addTrees(renewed);
    }

    private boolean isLiveInScope(String name) {
      return isLiveContent(name.substring(name.indexOf('/') + 1).replace(Layout.OWNED_TREE, ""));
    }

    private boolean ownsResults() throws IOException {
      List<ListedObject> others = Pages.all(results, Layout.PARTNERS);
      others.removeIf(claim -> claim.name().equals(Layout.PARTNERS + filesName));
      for (ListedObject claim : others) {
        report.addProblem(
            "The results container was left alone, because an SGA with another files container uses"
                + " it too. Give each a results container of its own; if that SGA is gone, delete"
                + " the blob "
                + claim.name());
      }
      return others.isEmpty();
    }

    private boolean isLiveContent(String name) {
      return !Hash.isHash(name) || survey.live.hasObject(Hash.parse(name));
    }

    /** The test is given what follows the prefix. */
    private void sweep(ObjectStore container, String prefix, Kind kind, Predicate<String> isLive)
        throws IOException {
      Pages.forEach(
          container,
          prefix,
          page ->
              delete(
                  container,
                  page.stream()
                      .filter(survey::isOld)
                      .filter(object -> !isLive.test(object.name().substring(prefix.length())))
                      .collect(Collectors.toList()),
                  kind));
    }

    private void delete(ObjectStore container, Collection<ListedObject> objects, Kind kind)
        throws IOException {
      workers.forEach(
          objects,
          object -> {
            if (dryRun || container.delete(object)) {
              report.add(kind, object.length());
            }
          });
    }
  }
}
