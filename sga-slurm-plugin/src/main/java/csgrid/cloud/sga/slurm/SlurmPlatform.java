package csgrid.cloud.sga.slurm;

import csgrid.cloud.core.Backend;
import csgrid.cloud.core.daemon.HostSettings;
import csgrid.cloud.core.daemon.ImmutableParts;
import csgrid.cloud.core.daemon.Platform;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.journal.JournalExpiry;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.core.status.logs.StoredLogs;
import csgrid.cloud.core.storage.CollectingBackend;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.sga.slurm.client.ClusterFiles;
import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.sga.slurm.job.JobOptions;
import csgrid.cloud.sga.slurm.settings.SlurmSettings;
import csgrid.cloud.sga.slurm.trees.ClusterTrees;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.ssh.script.LocalHost;
import csgrid.cloud.ssh.script.ScriptHost;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.collection.Collector;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.object.FolderObjectStore;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Wires the back end to Slurm's commands, on this machine or over SSH. */
public final class SlurmPlatform implements Platform {
  private final SlurmSettings settings;

  public SlurmPlatform(Settings given) {
    settings = SlurmSettings.read(given);
  }

  @Override
  public Optional<String> misfit(Needs needs) {
    return new JobOptions(settings).misfit(needs);
  }

  @Override
  public Parts open(HostSettings host, Resources resources) throws IOException {
    Journal journal =
        resources.add(Journal.open(host.persistenceFolder().resolve(host.fileStem() + ".journal")));
    resources.add(new JournalExpiry(journal, settings.journalRetention())).start();
    Optional<SshTarget> remote = settings.ssh();
    ScriptHost cluster =
        remote.isPresent() ? resources.add(new SshHost(remote.get())) : new LocalHost();
    LongSupplier millis = () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    ImmutableParts.Builder parts =
        ImmutableParts.builder().journal(journal).transferProperties(settings.sshProperties());
    if (settings.inPlace()) {
      SlurmClient slurm =
          new SlurmClient(cluster, settings, jobsFolder(host), journal.owner(), null, millis);
      ClusterFiles files = new ClusterFiles(slurm, host.rootFolder(), LiveLogs.NONE);
      Backend backend =
          new SlurmBackend(journal, slurm, null, settings, host.updateInterval(), millis);
      return parts
          .backend(new LeasedBackend(backend, slurm, host.persistenceFolder()))
          .files(files)
          .logs(files)
          .build();
    }
    Path folder = DurableFiles.folder(host.persistenceFolder().resolve(host.fileStem() + ".slurm"));
    ObjectStore contents = new FolderObjectStore(folder.resolve("files"));
    ObjectStore results = new FolderObjectStore(folder.resolve("results"));
    FileStore store = resources.add(new FileStore(contents, results));
    SlurmClient slurm =
        new SlurmClient(
            cluster, settings, jobsFolder(host), journal.owner(), store.trees(), millis);

    ClusterTrees trees =
        resources.add(
            new ClusterTrees(
                cluster,
                slurm.stateFolder(),
                store,
                folder.resolve("returns"),
                settings.logLimit()));
    ClusterFiles files = new ClusterFiles(slurm, host.rootFolder(), new StoredLogs(store));
    Backend backend =
        new CollectingBackend(
            new SlurmBackend(journal, slurm, trees, settings, host.updateInterval(), millis),
            new Pins(contents, journal.owner()),
            new Collector(contents, results, "files", settings.collection()),
            settings.collection().retention());
    return parts
        .backend(new LeasedBackend(backend, slurm, host.persistenceFolder()))
        .store(store)
        .files(files)
        .logs(files)
        .build();
  }

  /** Only CSGrid has a root folder. */
  private String jobsFolder(HostSettings host) {
    return settings
        .stateFolder()
        .orElse(
            host.rootFolder().isEmpty()
                ? host.persistenceFolder().toAbsolutePath().resolveSibling("jobs").toString()
                : host.rootFolder() + "/.sga-slurm");
  }
}
