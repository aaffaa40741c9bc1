package csgrid.cloud.aws.sqs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.protocol.channel.ChannelContract;
import csgrid.cloud.protocol.channel.NodeChannel;
import csgrid.cloud.protocol.channel.QueueChannel;
import csgrid.cloud.protocol.channel.ServerChannel;
import csgrid.cloud.protocol.message.ImmutableNodeStatus;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.NodeStatus;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.protocol.seal.MachineKey;
import csgrid.cloud.protocol.seal.MachineKeys;
import csgrid.cloud.s3.AwsAccess;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@EnabledIf(Prerequisites.MOTO)
class SqsTest extends ChannelContract {
  private static LocalAws cloud;

  private final Properties settings = cloud.settings();
  private final List<AwsAccess> opened = new ArrayList<>();
  private MachineKeys keys;

  @BeforeAll
  static void startCloud(@TempDir Path folder) throws IOException {
    cloud = LocalAws.start(folder, null, Duration.ZERO);
  }

  @AfterAll
  static void stopCloud() {
    cloud.close();
  }

  @BeforeEach
  void emptyTheQueues(@TempDir Path folder) throws IOException {
    keys = MachineKeys.open(folder.resolve("keys"), List.of());
    cloud.broker().purge();
  }

  @AfterEach
  void close() {
    opened.forEach(AwsAccess::close);
  }

  @Override
  protected QueueChannel openServer() throws IOException {
    QueueChannel server = sqs(settings).serverChannel(keys);
    for (String node : List.of("mine", "other", "n")) {
      server.admit(node);
    }
    return server;
  }

  @Override
  protected NodeChannel openNode(String name) {
    return openNode(name, keys.of(name));
  }

  @Test
  void carriesAMessageOfTheLargestSize() throws IOException {
    int room = Messages.MAX_BYTES - Messages.encode(leaving("")).length;
    try (ServerChannel server = openServer();
        NodeChannel node = openNode("n")) {
      server.listen(statuses::add);
      node.send(leaving("x".repeat(room)));

      await().atMost(PATIENCE).until(() -> statuses.contains(leaving("x".repeat(room))));
      assertThatThrownBy(() -> node.send(leaving("x".repeat(room + 1))))
          .hasMessageContaining("too large");
    }
  }

  @Test
  void aStatusUnderAnotherMachinesKeyIsDroppedAndHoldsNothingUp() throws IOException {
    try (QueueChannel server = openServer();
        NodeChannel impostor = openNode("n", keys.of("other"));
        NodeChannel node = openNode("n")) {
      impostor.send(leaving("forged"));
      node.send(Samples.heartbeat("n"));
      assertThat(server.hasHeardFrom("n")).isFalse();
      server.listen(statuses::add);

      await().atMost(PATIENCE).until(() -> !statuses.isEmpty());
      assertThat(statuses).containsOnly(Samples.heartbeat("n"));
      assertThat(server.hasHeardFrom("n")).isTrue();
    }
  }

  @Test
  void outlastsThrottlingAndAnOutage() throws IOException {
    try (ServerChannel server = openServer();
        NodeChannel node = openNode("n")) {
      cloud.broker().throttleSends(1);
      server.send("n", Samples.run("throttled"));
      cloud.broker().kill();
      node.listen(orders::add);
      assertThatThrownBy(() -> server.send("n", Samples.run("lost")))
          .hasMessageContaining("Cannot send to");
      cloud.broker().revive();

      await().atMost(PATIENCE).until(() -> !orders.isEmpty());
      assertThat(orders).containsOnly(Samples.run("throttled"));
    }
  }

  @Test
  void aDeletedMachinesQueueGoesAndALateOrderDoesNotBringItBack() throws IOException {
    try (QueueChannel server = openServer()) {
      server.admit("gone");
      assertThat(cloud.broker().names()).contains("csgrid_gone.fifo");

      server.forget("gone");
      await().atMost(PATIENCE).until(() -> !cloud.broker().names().contains("csgrid_gone.fifo"));

      assertThatThrownBy(() -> server.send("gone", Order.report())).isInstanceOf(IOException.class);
      assertThat(cloud.broker().names()).doesNotContain("csgrid_gone.fifo");
    }
  }

  @Test
  void closingEndsALongPoll() throws IOException {
    try (ServerChannel server = openServer()) {
      long before = cloud.broker().requests();
      server.listen(statuses::add);
      await().atMost(PATIENCE).until(() -> cloud.broker().requests() > before);
    }

    assertThat(Thread.getAllStackTraces().keySet())
        .extracting(Thread::getName)
        .doesNotContain("sga-sqs");
  }

  @Test
  void aWrongQueueOrSecretIsNamedAtTheStart() {
    Properties wrong = cloud.settings();
    wrong.setProperty("aws_secret_access_key", "hunter2");
    assertThatThrownBy(() -> sqs(wrong).serverChannel(keys))
        .hasMessageContainingAll("csgrid.fifo", "the credential")
        .hasMessageNotContaining("hunter2");

    settings.setProperty(
        "aws_sqs_queue", settings.getProperty("aws_sqs_queue").replace("csgrid", "theirs"));
    assertThatThrownBy(this::openServer)
        .hasMessageContainingAll("theirs.fifo", "Check aws_sqs_queue");
  }

  @Test
  void aMachineCannotReadStatusesOrMakeAQueue() throws IOException {
    try (SqsRequests asNode =
        new SqsRequests(access(cloud.settingsAsNode()), settings.getProperty("aws_sqs_queue"))) {
      assertThatThrownBy(() -> asNode.receive(asNode.statuses())).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> asNode.create(asNode.ordersOf("own")))
          .isInstanceOf(IOException.class);
    }

    assertThat(cloud.verdicts())
        .contains("refused node sqs:ReceiveMessage", "refused node sqs:CreateQueue");
  }

  private static NodeStatus leaving(String reason) {
    return ImmutableNodeStatus.builder().node("n").leaving(reason).build();
  }

  private NodeChannel openNode(String name, MachineKey key) {
    try {
      return sqs(cloud.settingsAsNode()).nodeChannel(name, key);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Sqs sqs(Properties properties) {
    return new Sqs(new Settings(properties), access(properties));
  }

  private AwsAccess access(Properties properties) {
    AwsAccess access = new AwsAccess(new Settings(properties));
    opened.add(access);
    return access;
  }
}
