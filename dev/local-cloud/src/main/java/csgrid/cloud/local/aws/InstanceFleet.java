package csgrid.cloud.local.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.local.compute.ExecutorHost;
import csgrid.cloud.local.compute.MachineImage;
import csgrid.cloud.local.compute.Machines;
import csgrid.cloud.local.http.WebServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;

/** Runs an executor for each instance that moto has, from its user data. Thread-safe. */
public final class InstanceFleet implements Machines, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(InstanceFleet.class.getName());
  private static final long SWITCH_POLL_MILLIS = 200;

  /** An instance whose processes have not yet ended. */
  record Instance(
      String id,
      String name,
      ExecutorHost host,
      InstanceMetadata metadata,
      boolean endsAtShutdown) {}

  private final Moto moto;
  private final TemplateStack stack;
  private final MachineImage image;
  private final Duration bootDelay;
  private final Map<String, Instance> byId = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<Void>> endings = new ConcurrentHashMap<>();
  private final AtomicInteger created = new AtomicInteger();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "local-aws-boot"));

  @SuppressWarnings("FutureReturnValueIgnored") // Each task reports its own failures.
  public InstanceFleet(Moto moto, TemplateStack stack, MachineImage image, Duration bootDelay) {
    this.moto = moto;
    this.stack = stack;
    this.image = image;
    this.bootDelay = bootDelay;
    timer.scheduleWithFixedDelay(
        this::noticeShutdowns, 0, SWITCH_POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public MachineImage image() {
    return image;
  }

  @Override
  public List<String> names() {
    return byId.values().stream().map(Instance::name).sorted().toList();
  }

  @Override
  public int created() {
    return created.get();
  }

  @Override
  public Optional<ExecutorHost> host(String name) {
    return named(name).map(Instance::host);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  public boolean evict(String name, Duration notice) {
    Instance instance = named(name).orElse(null);
    if (instance == null) {
      return false;
    }
    if (notice.isZero()) {
      pullPlug(instance);
    } else {
      instance.metadata().announceInterruption(Instant.now().plus(notice));
      timer.schedule(() -> pullPlug(instance), notice.toMillis(), TimeUnit.MILLISECONDS);
    }
    return true;
  }

  /** Ends every machine's processes, and waits for that. */
  @Override
  public void close() {
    timer.shutdownNow();
    byId.keySet().stream().map(this::end).toList().forEach(CompletableFuture::join);
  }

  Optional<Instance> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Takes on an instance that moto has just launched with these parameters. */
  @SuppressWarnings("FutureReturnValueIgnored") // A boot reports its own failures.
  void add(String id, Map<String, String> launch, boolean boots) throws IOException {
    String name =
        launch.keySet().stream()
            .filter(key -> key.matches("TagSpecification.*Key") && "Name".equals(launch.get(key)))
            .map(key -> launch.getOrDefault(key.replace(".Key", ".Value"), ""))
            .filter(tag -> tag.matches("\\w[\\w.-]*"))
            .findFirst()
            .orElse(id);
    Instance instance =
        new Instance(
            id,
            name,
            new ExecutorHost(image, name),
            stack.metadataOf(launch.getOrDefault("IamInstanceProfile.Arn", "")),
            "terminate".equals(launch.get("InstanceInitiatedShutdownBehavior")));
    byId.put(id, instance);
    created.incrementAndGet();
    if (boots) {
      byte[] userData = Base64.getDecoder().decode(launch.getOrDefault("UserData", ""));
      timer.schedule(() -> boot(instance, userData), bootDelay.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  /** Completes once the instance's processes and disk are gone. */
  CompletableFuture<Void> end(String id) {
    return endings.computeIfAbsent(
        id,
        unused ->
            CompletableFuture.runAsync(
                () -> {
                  find(id).ifPresent(instance -> instance.host().destroy());
                  byId.remove(id);
                },
                task -> new Thread(task, "local-aws-delete").start()));
  }

  private Optional<Instance> named(String name) {
    return byId.values().stream().filter(instance -> instance.name().equals(name)).findAny();
  }

  /**
   * On AWS one address leads each machine to its own metadata, and a shutdown ends that machine
   * alone. Here both settings are changed to the machine's own.
   */
  private void boot(Instance instance, byte[] userData) {
    try {
      boolean zipped = userData.length > 0 && userData[0] == (byte) GZIPInputStream.GZIP_MAGIC;
      byte[] plain =
          zipped
              ? new GZIPInputStream(new ByteArrayInputStream(userData)).readAllBytes()
              : userData;
      WebServer metadata = WebServer.http(instance.metadata()::answer);
      String powerOff = "aws_power_off_command=touch " + powerSwitch(instance);
      String own =
          new String(plain, UTF_8)
              .replaceAll("(aws_metadata_endpoint=)[^\\\\\n]*", "$1" + metadata.origin())
              .replaceAll("aws_power_off_command=[^\\\\\n]*", powerOff);
      instance.host().boot(metadata, own.getBytes(UTF_8), powerOff);
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Machine " + instance.name() + " did not boot", e);
    }
  }

  private Path powerSwitch(Instance instance) {
    return moto.scratch().resolve(instance.id());
  }

  /**
   * An instance that is only stopped keeps its disk on the bill, so it stays among the machines.
   */
  private void noticeShutdowns() {
    for (Instance instance : byId.values()) {
      if (powerSwitch(instance).toFile().delete()) {
        instance.host().killExecutor();
        if (instance.endsAtShutdown()) {
          pullPlug(instance);
        }
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing waits for it.
  private void pullPlug(Instance instance) {
    instance.host().killExecutor();
    try {
      moto.operate("ec2", "TerminateInstances", "InstanceId.1", instance.id());
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Moto still has machine " + instance.name(), e);
    }
    end(instance.id());
  }
}
