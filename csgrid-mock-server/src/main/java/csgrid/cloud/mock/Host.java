package csgrid.cloud.mock;

import csbase.server.plugin.service.IService;
import csbase.server.plugin.service.IServiceManager;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.host.PluginContainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** What every SGA of one server shares. */
final class Host {
  private static final int FETCH_THREADS = 4;

  /** Held while a command is prepared or executed, because CSGrid submits one at a time. */
  final Object submission = new Object();

  /** Commands are numbered across SGAs, so that they have one order. */
  final AtomicLong lastNumber = new AtomicLong();

  final Violations violations;
  final Path commandsFolder;
  final Path recordsFolder;
  final Projects projects;
  final Programs programs;
  final PluginContainer plugins;
  final ExecutorService fetchers;
  final LongSupplier ticker;
  final Duration patience;
  final int renewalSeconds;
  final boolean allowsEarlierCommands;
  final boolean copiesLinks;
  final List<String> mandatoryProperties;
  final List<String> mandatoryNodeProperties;

  Host(MockServerBuilder options) throws IOException {
    violations = new Violations(options.violationListener);
    Path folder = Files.createDirectories(options.folder).toRealPath();
    // The folder may be the caller's own, so it is the folders inside that keep others out.
    commandsFolder = PrivateFiles.folder(folder.resolve("commands"));
    recordsFolder = PrivateFiles.folder(folder.resolve("records"));
    projects = new Projects(folder.resolve("projects"));
    programs = new Programs(folder.resolve("algorithms"));
    plugins = new PluginContainer(options.pluginFolder, options.factories);
    fetchers = Executors.newFixedThreadPool(FETCH_THREADS, threads("csgrid-mock-fetch"));
    ticker = options.ticker;
    patience = options.patience;
    renewalSeconds = options.renewalSeconds;
    allowsEarlierCommands = options.allowsEarlierCommands;
    copiesLinks = options.copiesLinks;
    mandatoryProperties = options.mandatoryProperties;
    mandatoryNodeProperties = options.mandatoryNodeProperties;
  }

  IServiceManager services(SgaService sgaService) {
    Map<String, IService> services = repositories();
    services.put("SGAService", sgaService);
    return services::get;
  }

  Map<String, IService> repositories() {
    Map<String, IService> services = new HashMap<>();
    services.put("ProjectService", projects);
    services.put("AlgorithmService", programs);
    return services;
  }

  static ThreadFactory threads(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
