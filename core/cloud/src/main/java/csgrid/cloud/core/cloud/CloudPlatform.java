package csgrid.cloud.core.cloud;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csgrid.cloud.core.Backend;
import csgrid.cloud.core.cloud.boot.CloudInit;
import csgrid.cloud.core.cloud.boot.CustomData;
import csgrid.cloud.core.cloud.boot.ExecutorFiles;
import csgrid.cloud.core.cloud.boot.NodeProperties;
import csgrid.cloud.core.cloud.boot.StockImage;
import csgrid.cloud.core.cloud.lease.Claim;
import csgrid.cloud.core.cloud.lease.Holder;
import csgrid.cloud.core.cloud.lease.OwnershipLease;
import csgrid.cloud.core.cloud.machine.BootLogs;
import csgrid.cloud.core.cloud.machine.CloudMachines;
import csgrid.cloud.core.cloud.machine.MachineCleanup;
import csgrid.cloud.core.daemon.HostSettings;
import csgrid.cloud.core.daemon.ImmutableParts;
import csgrid.cloud.core.daemon.Platform;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.daemon.SecretFiles;
import csgrid.cloud.core.elastic.ElasticBackend;
import csgrid.cloud.core.elastic.ImmutableCloud;
import csgrid.cloud.core.elastic.StoreWorkspace;
import csgrid.cloud.core.journal.Journal;
import csgrid.cloud.core.model.MachineRecord;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.core.status.StatusSettings;
import csgrid.cloud.core.storage.CollectingBackend;
import csgrid.cloud.protocol.channel.QueueChannel;
import csgrid.cloud.protocol.seal.MachineKeys;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.NodeSettings;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.collection.CollectionRules;
import csgrid.cloud.store.collection.Pins;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Wires the elastic back end to a public cloud's storage, queues and machines. */
public final class CloudPlatform implements Platform {
  private final Settings settings;
  private final CloudServices cloud;
  private final Limits limits;
  private final CollectionRules collection;
  private final Map<String, String> nodeSettings;

  /** The cloud has already given each pool its defaults. */
  public CloudPlatform(Settings settings, CloudServices cloud) {
    this.settings = settings;
    this.cloud = cloud;
    limits = Limits.read(settings);
    collection = CollectionRules.read(settings);
    nodeSettings = new TreeMap<>(CommandSettings.stated(settings));
    nodeSettings.putAll(
        CloudServices.written(
            settings, NodeSettings.HEARTBEAT_INTERVAL, NodeSettings.ORPHAN_TIMEOUT));
    boolean liveLogs =
        settings.get(NodeSettings.LIVE_LOGS) && settings.find(StatusSettings.PORT).isPresent();
    nodeSettings.put(NodeSettings.LIVE_LOGS.key(), Boolean.toString(liveLogs));
    nodeSettings.putAll(cloud.nodeSettings());
  }

  @Override
  public Optional<String> misfit(Needs needs) {
    return limits.misfit(needs);
  }

  @Override
  public Parts open(HostSettings host, Resources resources) throws IOException {
    Path journalFile = host.persistenceFolder().resolve(host.fileStem() + ".journal");
    Journal journal = resources.add(Journal.open(journalFile));
    StoreContainers containers = cloud.storage().open(resources);
    cloud.storage().prepare();
    Holder self = Holder.of(journal.owner(), journalFile);
    List<OwnershipLease> leases = new ArrayList<>();
    for (Claim claim : Arrays.asList(cloud.claim(), Claim.onMachines(journal.owner()))) {
      leases.add(resources.add(OwnershipLease.take(containers.files(), claim, self)));
    }
    FileStore store = resources.add(new FileStore(containers.files(), containers.results()));
    MachineKeys keys =
        MachineKeys.open(
            journalFile.resolveSibling(host.fileStem() + ".keys"),
            journal.openMachines().stream().map(MachineRecord::name).collect(Collectors.toList()));
    CustomData customData = customData(containers.files(), keys);
    QueueChannel channel = resources.add(cloud.openChannel(keys));
    MachineCleanup cleanup = new MachineCleanup(channel, bootLogs(host));
    cleanup.resume(journal);
    CloudMachines machines = cloud.openMachines(journal.owner(), customData, cleanup, resources);
    Backend backend =
        new CollectingBackend(
            new ElasticBackend(
                journal, ImmutableCloud.of(machines, channel, new StoreWorkspace(store)), limits),
            new Pins(containers.files(), journal.owner()),
            containers.collector(collection),
            collection.retention());
    for (OwnershipLease lease : leases) {
      lease.whenLost(
          reason -> {
            machines.halt(reason);
            backend.abandon(reason);
          });
    }
    return ImmutableParts.builder()
        .transferProperties(transferProperties(host))
        .store(store)
        .journal(journal)
        .backend(backend)
        .build();
  }

  private static BootLogs bootLogs(HostSettings host) {
    return new BootLogs(
        host.logFolder().orElse(host.persistenceFolder()).resolve(host.fileStem() + "-boots"));
  }

  /** Stores the executor first, if machines are to fetch it. */
  private CustomData customData(ObjectStore files, MachineKeys keys) throws IOException {
    Function<String, Map<String, String>> own = machine -> cloud.settingsFor(keys.of(machine));
    StockImage image = cloud.stockImage().orElse(null);
    if (image == null) {
      return new NodeProperties(nodeSettings, own);
    }
    ExecutorFiles executor = ExecutorFiles.in(image.source());
    executor.storeIn(files);
    return new CloudInit(
        new NodeProperties(nodeSettings, own),
        executor.hash(),
        image,
        Duration.ofMillis(limits.bootTimeout()),
        Duration.ofMillis(limits.orphanTimeout()));
  }

  private Map<String, String> transferProperties(HostSettings host) throws IOException {
    Map<String, String> registered = new HashMap<>();
    registered.put(ISGADataTransfer.TRANSFER_NAME_PROPERTY, cloud.storage().transferName());
    for (Setting<?> setting : cloud.storage().transferSettings()) {
      String text = settings.text(setting).orElse(null);
      if (text != null) {
        boolean secret = setting.type().equals(ValueType.SECRET);
        registered.put(
            setting.key(), secret ? SecretFiles.reference(host, setting.key(), text) : text);
      }
    }
    return registered;
  }
}
