package csgrid.cloud.local;

import csgrid.cloud.local.aws.Buckets;
import csgrid.cloud.local.aws.Gateway;
import csgrid.cloud.local.aws.InstanceFleet;
import csgrid.cloud.local.aws.InstanceMetadata;
import csgrid.cloud.local.aws.Instances;
import csgrid.cloud.local.aws.Moto;
import csgrid.cloud.local.aws.Queues;
import csgrid.cloud.local.aws.TemplateStack;
import csgrid.cloud.local.compute.MachineFaults;
import csgrid.cloud.local.compute.MachineImage;
import csgrid.cloud.local.compute.Machines;
import csgrid.cloud.local.http.WebServer;
import csgrid.cloud.local.process.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * S3, SQS and EC2 on one loopback port. Moto serves them, with the resources of the real template,
 * and refuses whatever the template's policies do not allow.
 */
public final class LocalAws implements EmulatedCloud {
  private final Parts parts;
  private final Moto moto;
  private final TemplateStack stack;
  private final Buckets buckets;
  private final Queues queues;
  private final InstanceFleet fleet;
  private final Instances instances;
  private final Properties settings;
  private final Path settingsFile;

  private LocalAws(Path dir, @Nullable Path executor, Duration bootDelay, Parts parts)
      throws IOException {
    this.parts = parts;
    settingsFile = dir.resolve("aws.properties");
    parts.add(CloudFolder.claim(dir, settingsFile));
    moto = parts.add(new Moto(dir.resolve("moto")));
    MachineImage image = new MachineImage(dir, executor, null);
    image.reset();
    // A laptop seldom has all that the full sandbox needs.
    Folders.writePrivate(image.settingsFile(), "sga_sandbox=auto\n");
    moto.awaitListening();
    stack = new TemplateStack(moto);
    buckets = new Buckets(moto, dir.resolve("objects"));
    queues = new Queues(moto);
    fleet = new InstanceFleet(moto, stack, image, bootDelay);
    instances = new Instances(moto, fleet);
    String origin = parts.add(new Gateway(buckets, queues, instances)).origin().toString();
    URI metadata = parts.add(WebServer.http(stack.serverMetadata()::answer)).origin();
    // Added last so that machines stop first, while their services still answer.
    parts.add(fleet);

    settings = CloudSettings.host(dir, name());
    stack
        .settings()
        .forEach(
            (key, value) ->
                settings.setProperty(key, value.replaceFirst("^https?://[^/]+", origin)));
    settings.setProperty("aws_metadata_endpoint", metadata.toString());
    settings.remove("sga_pool_default_cores");
    settings.putAll(stack.newServerKey());
    settings.putAll(CloudSettings.LIMITS);
    settings.setProperty("csbase_transfer_name", "s3-copy-mechanism");
    Folders.writePrivate(settingsFile, CloudSettings.format(settings));
  }

  /**
   * Returns once every service answers. After a failure nothing is left running.
   *
   * @param dir holds all its files, and its objects for the next time
   * @param executor the {@code sga-executor} that machines run. Without one, every boot fails
   * @param bootDelay the time from an instance's launch to the start of its executor
   */
  public static LocalAws start(Path dir, @Nullable Path executor, Duration bootDelay)
      throws IOException {
    Parts parts = new Parts();
    try {
      return new LocalAws(
          dir.toAbsolutePath().normalize(),
          executor == null ? null : executor.toAbsolutePath(),
          bootDelay,
          parts);
    } catch (IOException | RuntimeException e) {
      parts.close();
      throw e;
    }
  }

  @Override
  public String name() {
    return "aws";
  }

  @Override
  public Properties settings() {
    return (Properties) settings.clone();
  }

  @Override
  public Path settingsFile() {
    return settingsFile;
  }

  @Override
  public Machines fleet() {
    return fleet;
  }

  @Override
  public List<String> leftovers() {
    try {
      return instances.leftovers();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void setQuota(int machines) {
    instances.setQuota(machines);
  }

  @Override
  public MachineFaults machineFaults() {
    return instances.faults();
  }

  @Override
  public Queues broker() {
    return queues;
  }

  public Instances instances() {
    return instances;
  }

  @Override
  public long storageRequests() {
    return buckets.requests();
  }

  @Override
  public long messages() {
    return queues.messages();
  }

  /**
   * What the policies have said to each kind of request, as in {@code refused node
   * s3:DeleteObject}.
   */
  public List<String> verdicts() throws IOException {
    return moto.verdicts();
  }

  /** Settings that sign in with the machines' role in place of the server's key. */
  public Properties settingsAsNode() throws IOException {
    Properties own = settings();
    own.keySet().removeAll(List.of("aws_access_key_id", "aws_secret_access_key"));
    own.setProperty("aws_credential", "instance_role");
    InstanceMetadata metadata = stack.metadataOf(own.getProperty("aws_node_profile"));
    own.setProperty(
        "aws_metadata_endpoint", parts.add(WebServer.http(metadata::answer)).origin().toString());
    return own;
  }

  @Override
  public void close() {
    parts.close();
  }
}
