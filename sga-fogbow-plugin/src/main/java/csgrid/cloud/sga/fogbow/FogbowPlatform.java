package csgrid.cloud.sga.fogbow;

import csgrid.cloud.core.daemon.HostSettings;
import csgrid.cloud.core.daemon.ImmutableParts;
import csgrid.cloud.core.daemon.Platform;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.elastic.ElasticBackend;
import csgrid.cloud.core.elastic.ImmutableCloud;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.pools.PoolSettings;
import csgrid.cloud.core.scheduler.settings.ImmutableLimits;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.storage.CollectingBackend;
import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.link.LinkedMachines;
import csgrid.cloud.link.RemoteLogs;
import csgrid.cloud.link.SshLink;
import csgrid.cloud.link.attempt.LinkSettings;
import csgrid.cloud.link.mapped.LinkWorkspace;
import csgrid.cloud.link.mapped.MappedFiles;
import csgrid.cloud.link.storage.CleanupBackend;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Collector;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.object.FolderObjectStore;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the elastic back end to Fogbow's orders and the SSH link. */
public final class FogbowPlatform implements Platform {
  private static final Logger LOG = LoggerFactory.getLogger(FogbowPlatform.class);

  private final FogbowSettings fogbow;
  private final Limits limits;
  private final LinkSettings linkSettings;
  private final CollectionRules collection;
  private final Duration tokenMargin;

  public FogbowPlatform(Settings settings) {
    fogbow = FogbowSettings.read(settings);
    ImmutableLimits stated =
        ImmutableLimits.copyOf(Limits.read(settings))
            .withRunsGangs(false)
            .withCapabilities(SshLink.CAPABILITIES);
    limits = fogbow.keepInstance() ? stated.withKeepsUsersApart(true) : stated.forSingleUse();
    linkSettings =
        LinkSettings.read(settings, fogbow.statusInterval())
            .withReusesMachines(fogbow.keepInstance());
    collection = CollectionRules.read(settings);
    tokenMargin = settings.get(TokenLife.MARGIN);
    if (tokenMargin.toMillis() < 4 * stated.heartbeatInterval()) {
      settings.reject(
          TokenLife.MARGIN, "must be at least four times sga_heartbeat_interval. Raise it");
    }
    for (Pool pool : stated.catalogue().pools()) {
      if (fogbow.keepInstance() && pool.min() > 0) {
        settings.reject(
            PoolSettings.of(pool.name(), PoolSettings.MIN),
            "cannot go with fogbow_keep_instance, where each VM is ordered for one user. Set it to"
                + " 0");
      }
    }
  }

  @Override
  public Optional<String> misfit(Needs needs) {
    return limits.misfit(needs);
  }

  @Override
  public Parts open(HostSettings host, Resources resources) throws IOException {
    fogbow.warnings().forEach(warning -> LOG.warn("{}", warning));
    Journal journal =
        resources.add(Journal.open(host.persistenceFolder().resolve(host.fileStem() + ".journal")));
    Path folder =
        DurableFiles.folder(host.persistenceFolder().resolve(host.fileStem() + ".fogbow"));
    Clock clock = Clock.systemUTC();
    Tokens tokens = resources.add(new Tokens(fogbow, folder, clock));
    TokenLife life = new TokenLife(tokens::expiry, tokenMargin, clock);
    FogbowMachines orders =
        resources.add(new FogbowMachines(fogbow, tokens, journal.owner(), folder, clock));
    orders.takeOver();
    TokenLimitedMachines sites = new TokenLimitedMachines(orders, life);
    Path stored = DurableFiles.folder(folder.resolve("store"));
    ObjectStore files = new FolderObjectStore(stored.resolve("files"));
    ObjectStore results = new FolderObjectStore(stored.resolve("results"));
    FileStore store = resources.add(new FileStore(files, results));
    LinkStorage storage = new LinkStorage(store, folder);
    SshLink link = resources.add(new SshLink(sites, storage, linkSettings));
    LinkedMachines machines = resources.add(new LinkedMachines(sites, link, limits.bootTimeout()));
    ElasticBackend elastic =
        new ElasticBackend(
            journal, ImmutableCloud.of(machines, link, new LinkWorkspace(storage)), limits);
    orders.whenLost(elastic::abandon);
    return ImmutableParts.builder()
        .backend(
            new CollectingBackend(
                new CleanupBackend(new TokenGuard(elastic, life), storage),
                new Pins(files, journal.owner()),
                new Collector(files, results, "files", collection),
                collection.retention()))
        .journal(journal)
        .store(store)
        .logs(new RemoteLogs(link, storage, linkSettings))
        .files(new MappedFiles(store.trees()))
        .tenants(parameters -> admit(tokens, parameters))
        .putTransferProperties("sga_file_maps", "true")
        .build();
  }

  private static String admit(Tokens tokens, Map<String, String> parameters) throws IOException {
    String token = parameters.getOrDefault(Tokens.PARAMETER, "");
    if (!token.trim().isEmpty()) {
      return tokens.keep(token);
    }
    // This throws, with the fix, when the SGA has no credentials of its own.
    tokens.rasFor(Tokens.OWN);
    return Tokens.OWN;
  }
}
