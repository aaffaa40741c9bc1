package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.Prerequisites;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/**
 * An administrator's way from the stack's outputs to a first command, under the stack's policies.
 */
@EnabledIf(Prerequisites.MOTO)
class AwsDoctorIT {
  private static final Path SOURCES = Path.of(System.getProperty("sga.sources"));

  /** Moto does not ask for the first three. Ec2MachinesTest uses the last. */
  private static final Set<String> UNSEEN_RIGHTS =
      Set.of(
          "ec2:CreateTags", "iam:PassRole", "iam:CreateServiceLinkedRole", "ec2:GetConsoleOutput");

  @TempDir static Path folder;
  private static LocalAws cloud;
  private static String template;
  private static String settings;

  @BeforeAll
  static void deploy() throws Exception {
    cloud = LocalAws.start(folder.resolve("cloud"), Doctor.stockImage(folder), Duration.ZERO);
    template = Files.readString(SOURCES.resolve("deploy/aws/stack.yaml"));
    Properties values = cloud.settings();
    values.setProperty("sga_pool_default_cores", "2");
    List<Map<String, String>> outputs =
        Pattern.compile("\\{Description: ([^,]+),")
            .matcher(template)
            .results()
            .map(found -> found.group(1))
            .map(
                key ->
                    Map.of(
                        "Description", key, "OutputValue", values.getProperty(key, "no setting")))
            .toList();
    Path state = Files.createDirectory(folder.resolve("sga état"));
    Files.writeString(state.resolve("access-key-id"), values.get("aws_access_key_id") + "\n");
    Files.writeString(
        state.resolve("secret-access-key"), values.get("aws_secret_access_key") + "\n");
    settings =
        Doctor.settingsOf(Map.of("Stacks", List.of(Map.of("Outputs", outputs))), state)
            .replace("=/S3", "=" + values.get("csbase_csfs_root_dir"));
  }

  @AfterAll
  static void stop() {
    cloud.close();
  }

  @Test
  void theOutputsRunACommandOnAStockImageWithEveryRightUsedAndANodeHasNoOthers() throws Exception {
    try (Launched doctor = doctor().run("", "--smoke", "--timeout", "3m")) {
      doctor.assertExits(0);
      assertThat(doctor.out())
          .containsPattern("ok +command: It ran on sga-")
          .containsPattern("ok +machine gone: ")
          .contains("All is well", "0 with a warning, 0 skipped");
      assertThat(doctor.temporaryFolder()).isEmptyDirectory();
    }
    assertThat(cloud.machines()).isEmpty();
    assertThat(cloud.broker().names()).containsExactly("csgrid.fifo");
    assertThat(cloud.verdicts()).allMatch(verdict -> verdict.startsWith("allowed "));
    assertThat(
            Pattern.compile("(?<![\\w:{])(s3|sqs|ec2|iam):[A-Z]\\w+(?![\\w:])")
                .matcher(template)
                .results())
        .extracting(MatchResult::group)
        .filteredOn(right -> !UNSEEN_RIGHTS.contains(right))
        .isNotEmpty()
        .allSatisfy(
            right -> assertThat(cloud.verdicts()).anyMatch(verdict -> verdict.endsWith(right)));

    doctor()
        .findings(
            "aws_credential=instance_role\naws_metadata_endpoint="
                + cloud.settingsAsNode().getProperty("aws_metadata_endpoint"));
    assertThat(cloud.verdicts())
        .contains(
            "refused node s3:PutObject",
            "refused node s3:ListBucket",
            "refused node sqs:GetQueueAttributes",
            "refused node ec2:DescribeInstanceTypes");
  }

  @Test
  void namesEachFaultWithItsFixAndStartsNoMachine() throws Exception {
    int machines = cloud.machinesCreated();

    Map<String, String> found =
        doctor()
            .findings(
                """
                aws_security_group_id=sg-0123
                sga_pools=typo,greedy,lost,arm
                sga_pool_default_cores=
                sga_pool_typo_size=m6i.lage
                sga_pool_greedy_memory_mb=9000
                sga_pool_lost_image=ami-0123
                sga_pool_arm_size=m6g.large
                """,
                "--smoke");

    Map.of(
            "queue csgrid.fifo", "ok ",
            "security group", "failed .*sg-0123.*aws_security_group_id",
            "size of typo", "failed .*m6i.lage.*sga_pool_typo_size",
            "size of greedy", "failed .*8192 MB.*Lower sga_pool_greedy_memory_mb",
            "image of lost", "failed .*ami-0123.*sga_pool_lost_image",
            "image of arm", "failed m6g.large cannot boot an image for x86_64",
            "command", "skipped ")
        .forEach(
            (check, pattern) -> assertThat(found.get(check)).as(check).matches(pattern + ".*"));
    assertThat(cloud.machinesCreated()).isEqualTo(machines);
  }

  private static Doctor doctor() {
    return new Doctor(
        folder, settings, List.of(), cloud.settings().getProperty("aws_secret_access_key"));
  }
}
