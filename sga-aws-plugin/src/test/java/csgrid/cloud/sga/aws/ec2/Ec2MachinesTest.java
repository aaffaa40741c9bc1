package csgrid.cloud.sga.aws.ec2;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.core.cloud.machine.BootLogs;
import csgrid.cloud.core.cloud.machine.MachineListener;
import csgrid.cloud.core.daemon.Resources;
import csgrid.cloud.core.elastic.MachineProvider;
import csgrid.cloud.core.elastic.MachineProviderContract;
import csgrid.cloud.core.model.ImmutablePool;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.s3.AwsAccess;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.ec2.Ec2Client;
import software.amazon.awssdk.services.ec2.model.HttpTokensState;
import software.amazon.awssdk.services.ec2.model.ShutdownBehavior;
import software.amazon.awssdk.services.ec2.model.SpotInstanceType;

@Tag("slow")
@EnabledIf(Prerequisites.MOTO)
class Ec2MachinesTest extends MachineProviderContract {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static LocalAws cloud;

  private final Resources resources = new Resources();
  private final List<String> subnets =
      List.of(cloud.settings().getProperty("aws_subnet_ids").split(","));
  private final int createdBefore = cloud.machinesCreated();
  private MachineListener listener = MachineListener.NONE;

  @BeforeAll
  static void startCloud(@TempDir Path folder) throws IOException {
    Path idler =
        Files.writeString(
            folder.resolve("idler"), "#!/bin/sh\necho no route to apt\nexec sleep 600\n");
    assertThat(idler.toFile().setExecutable(true)).isTrue();
    cloud = LocalAws.start(folder.resolve("cloud"), idler, Duration.ZERO);
  }

  @AfterAll
  static void stopCloud() {
    cloud.close();
  }

  @AfterEach
  void leavesNoDisk() {
    cloud.setQuota(Integer.MAX_VALUE);
    cloud.instances().exhaust(List.of());
    cloud.instances().delayNewInstances(false);
    resources.close();
    assertThat(cloud.leftovers()).isEmpty();
  }

  @Override
  protected Ec2Machines provider(String owner) {
    return provider(owner, Map.of());
  }

  @Override
  protected Pool pool() {
    return ImmutablePool.copyOf(POOL)
        .withSize("m6i.large")
        .withImage(cloud.settings().getProperty("aws_instance_image"));
  }

  @Test
  void signsInWithTheServersOwnRole() {
    MachineProvider provider =
        provider("role", Map.of("aws_credential", "instance_role", "aws_secret_access_key", ""));
    provider.create("role-1", pool(), "").join();
    assertThat(provider.list().join()).containsExactly("role-1");
  }

  @Test
  void aFullZoneLeadsToTheNextWhichLaterMachinesTryFirst() {
    MachineProvider provider = provider("zones");
    cloud.instances().exhaust(subnets.subList(0, 1));
    provider.create("zones-1", pool(), "").join();
    assertThat(cloud.instances().lastLaunch()).containsEntry("SubnetId", subnets.get(1));

    cloud.instances().exhaust(List.of());
    provider.create("zones-2", pool(), "").join();
    assertThat(cloud.instances().lastLaunch()).containsEntry("SubnetId", subnets.get(1));
  }

  @Test
  void namesALackOfCapacityOrQuotaAndKnowsThatNothingWasMade() {
    MachineProvider provider = provider("refused");
    cloud.instances().exhaust(subnets);
    assertThatThrownBy(provider.create("refused-1", pool(), "")::join)
        .hasMessageContaining("InsufficientInstanceCapacity");
    cloud.setQuota(0);
    assertThatThrownBy(provider.create("refused-2", pool(), "")::join)
        .hasMessageContaining("VcpuLimitExceeded");

    assertThat(provider.exists("refused-1").join()).isFalse();
    assertThat(provider.delete("refused-2")).succeedsWithin(PATIENCE);
  }

  @Test
  void aLostAnswerMakesOneMachineEvenIfAnotherZoneHasRoomByThen() {
    cloud.instances().exhaust(subnets.subList(0, 1));
    cloud.machineFaults().loseNextCreateReply();
    listener =
        new MachineListener() {
          @Override
          public void creating(String machine) {
            if (cloud.machinesCreated() > createdBefore) {
              cloud.instances().exhaust(List.of());
            }
          }
        };

    provider("unlucky").create("unlucky-1", pool(), "").join();

    assertThat(cloud.machinesCreated()).isEqualTo(createdBefore + 1);
  }

  @Test
  void aMachineThatEc2DoesNotKnowYetExistsAndIsDeletedOnceItDoes() {
    AtomicInteger tries = new AtomicInteger();
    listener =
        new MachineListener() {
          @Override
          public void deleting(String machine, Console console) {
            cloud.instances().delayNewInstances(tries.incrementAndGet() < 3);
          }
        };
    MachineProvider provider = provider("late");
    cloud.instances().delayNewInstances(true);
    provider.create("late-1", pool(), "").join();
    assertThat(provider.list().join()).isEmpty();
    assertThat(provider.exists("late-1").join()).isTrue();

    provider.delete("late-1").join();

    assertThat(tries).hasValue(3);
    assertThat(cloud.machines()).doesNotContain("late-1");
  }

  @Test
  void outlastsThrottling() {
    cloud.instances().throttle(3);
    provider("patient").create("patient-1", pool(), "").join();
    assertThat(cloud.machinesCreated()).isEqualTo(createdBefore + 1);
  }

  @Test
  void anEvictedMachineIsGone() {
    MachineProvider provider = provider("spot");
    provider.create("spot-1", ImmutablePool.copyOf(pool()).withSpot(true), "").join();

    cloud.evict("spot-1", Duration.ZERO);

    assertThat(provider.exists("spot-1").join()).isFalse();
  }

  @Test
  void neverDeletesAnotherOwnersMachine() {
    provider("neighbour").create("next-door", pool(), "").join();
    provider("stranger").delete("next-door").join();
    assertThat(cloud.machines()).contains("next-door");
  }

  @Test
  void aMachineLeavesItsConsolesLog(@TempDir Path folder) {
    listener =
        new MachineListener() {
          @Override
          public void deleting(String name, Console console) {
            new BootLogs(folder).save(name, console);
          }
        };
    MachineProvider provider = provider("mute");
    provider.create("mute-1", pool(), "").join();
    Path printed = cloud.settingsFile().resolveSibling("logs/machines/mute-1.log");
    await().atMost(PATIENCE).until(() -> printed.toFile().length() > 0);

    provider.delete("mute-1").join();

    assertThat(folder.resolve("mute-1.log")).hasContent("no route to apt");
  }

  @Test
  void aHaltedProviderSendsNothing() {
    Ec2Machines provider = provider("halted");
    provider.halt("taken over");

    assertThatThrownBy(provider.create("halted-1", pool(), "")::join)
        .hasMessageContaining("taken over");
    assertThat(cloud.machinesCreated()).isEqualTo(createdBefore);
  }

  @Test
  void aWrongSecretOrTypeIsRefusedAtOnce() {
    assertThatThrownBy(provider("one", Map.of("aws_secret_access_key", "hunter2")).list()::join)
        .hasMessageContaining("Cannot list the machines")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(
            provider("one").create("odd", ImmutablePool.copyOf(pool()).withSize("m0.odd"), "")
                ::join)
        .hasMessageContaining("m0.odd");
  }

  @Test
  void launchesWithTheVeryParametersThatAwsOwnClientWouldSend() {
    provider("exact").create("exact-1", ImmutablePool.copyOf(pool()).withSpot(true), "").join();
    Map<String, String> ours = cloud.instances().lastLaunch();
    Properties settings = cloud.settings();
    List<software.amazon.awssdk.services.ec2.model.Tag> tags =
        List.of(tag("Name", "exact-1"), tag("sga-owner", "exact"));
    AwsAccess access = resources.add(new AwsAccess(new Settings(settings)));

    resources
        .add(
            access
                .configure(
                    Ec2Client.builder(), URI.create(settings.getProperty("aws_ec2_endpoint")))
                .build())
        .runInstances(
            launch ->
                launch
                    .clientToken(ours.get("ClientToken"))
                    .minCount(1)
                    .maxCount(1)
                    .instanceType("m6i.large")
                    .imageId(pool().image())
                    .subnetId(subnets.get(0))
                    .securityGroupIds(settings.getProperty("aws_security_group_id"))
                    .iamInstanceProfile(
                        profile -> profile.arn(settings.getProperty("aws_node_profile")))
                    .instanceInitiatedShutdownBehavior(ShutdownBehavior.TERMINATE)
                    .metadataOptions(
                        options ->
                            options
                                .httpEndpoint("enabled")
                                .httpTokens(HttpTokensState.REQUIRED)
                                .httpPutResponseHopLimit(1))
                    .userData(Base64.getEncoder().encodeToString("for exact-1".getBytes(UTF_8)))
                    .blockDeviceMappings(
                        disk ->
                            disk.deviceName("/dev/xvda")
                                .ebs(
                                    ebs ->
                                        ebs.deleteOnTermination(true)
                                            .volumeSize(30)
                                            .volumeType("gp3")
                                            .encrypted(true)))
                    .tagSpecifications(
                        on -> on.resourceType("instance").tags(tags),
                        on -> on.resourceType("volume").tags(tags))
                    .instanceMarketOptions(
                        market ->
                            market
                                .marketType("spot")
                                .spotOptions(
                                    spot ->
                                        spot.spotInstanceType(SpotInstanceType.ONE_TIME)
                                            .instanceInterruptionBehavior("terminate"))));

    assertThat(cloud.instances().lastLaunch()).isNotSameAs(ours).isEqualTo(ours);
    assertThat(cloud.machinesCreated()).isEqualTo(createdBefore + 1);
  }

  private static software.amazon.awssdk.services.ec2.model.Tag tag(String key, String value) {
    return software.amazon.awssdk.services.ec2.model.Tag.builder().key(key).value(value).build();
  }

  private Ec2Machines provider(String owner, Map<String, String> changes) {
    Properties properties = cloud.settings();
    properties.putAll(changes);
    Settings settings = new Settings(properties);
    Ec2Settings instances = Ec2Settings.read(settings);
    Ec2 ec2 = new Ec2(resources.add(new AwsAccess(settings)), instances.endpoint());
    return resources.add(
        new Ec2Machines(
            ec2, new InstanceTemplate(instances, owner, name -> "for " + name), listener));
  }
}
