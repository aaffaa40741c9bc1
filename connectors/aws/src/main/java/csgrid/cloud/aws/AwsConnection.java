package csgrid.cloud.aws;

import csgrid.cloud.aws.sqs.Sqs;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.NodeConnector;
import csgrid.cloud.protocol.channel.OwnMachine;
import csgrid.cloud.protocol.seal.MachineKey;
import csgrid.cloud.s3.AwsAccess;
import csgrid.cloud.s3.AwsSettings;
import csgrid.cloud.s3.MetadataService;
import csgrid.cloud.settings.Secret;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.store.FileStore;
import java.net.URI;
import java.util.Optional;

/** An executor's access to S3, SQS and its own instance. */
final class AwsConnection implements NodeConnector.Connection {
  private final AwsAccess access;
  private final FileStore store;
  private final NodeChannel channel;
  private final OwnInstance machine;
  private final URI storage;
  private final URI metadata;

  private AwsConnection(Settings settings, String node) throws SettingsException {
    access = AwsAccess.ofNode(settings);
    Sqs sqs = new Sqs(settings, access);
    Secret key = settings.get(Sqs.NODE_KEY);
    Optional<String> powerOff = settings.find(OwnInstance.POWER_OFF);
    storage = settings.get(AwsSettings.S3_ENDPOINT);
    metadata = settings.get(AwsSettings.METADATA_ENDPOINT);
    settings.check();
    store = new FileStore(access.files(), access.results());
    channel = sqs.nodeChannel(node, new MachineKey(key.reveal()));
    machine = new OwnInstance(new MetadataService(metadata), powerOff);
  }

  static NodeConnector.Connection open(Settings settings, String node) throws SettingsException {
    return new AwsConnection(settings, node);
  }

  @Override
  public FileStore store() {
    return store;
  }

  @Override
  public NodeChannel channel() {
    return channel;
  }

  @Override
  public OwnMachine machine() {
    return machine;
  }

  @Override
  public Optional<String> serviceHost() {
    return Optional.ofNullable(storage.getHost());
  }

  @Override
  public Optional<URI> identityEndpoint() {
    return Optional.of(metadata);
  }

  @Override
  public void close() {
    channel.close();
    store.close();
    access.close();
  }
}
