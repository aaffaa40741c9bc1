package csgrid.cloud.sga.aws.doctor;

import csgrid.cloud.core.cloud.doctor.CloudCheckup;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.sga.aws.AwsServices;
import csgrid.cloud.sga.aws.ec2.Ec2;
import csgrid.cloud.sga.aws.ec2.Ec2Answer;
import csgrid.cloud.sga.aws.ec2.Ec2Exception;
import csgrid.cloud.sga.aws.ec2.Ec2Settings;
import csgrid.cloud.sga.aws.ec2.InstanceTemplate;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Checks the security group, and each pool's type, image and launch. */
final class InstanceChecks {
  /** The accounts from which Ubuntu and Debian publish their images. */
  private static final List<String> STOCK_OWNERS = Arrays.asList("099720109477", "136693071363");

  private interface Check {
    void run(String name) throws IOException;
  }

  private final Ec2 ec2;
  private final Ec2Settings instances;
  private final Settings settings;
  private final CloudCheckup findings;

  InstanceChecks(Ec2 ec2, Ec2Settings instances, Settings settings, CloudCheckup findings) {
    this.ec2 = ec2;
    this.instances = instances;
    this.settings = settings;
    this.findings = findings;
  }

  void run() {
    attempt(
        "security group",
        "Check aws_security_group_id, aws_ec2_endpoint and the credential",
        this::securityGroup);
    List<Pool> pools = Limits.read(settings).catalogue().pools();
    for (Pool pool : pools) {
      if (pool.max() == 0) {
        continue;
      }
      String suffix = pools.size() == 1 ? "" : " of " + pool.name();
      boolean typed =
          attempt(
              "size" + suffix, "Correct " + keys(pool, "type", "size"), check -> size(check, pool));
      if (typed
          && attempt(
              "image" + suffix,
              "Correct " + keys(pool, "image", "image") + ". Each region has its own ids",
              check -> image(check, pool))) {
        attempt(
            "launch" + suffix,
            "Check aws_subnet_ids and aws_node_profile, and give the server the rights of"
                + " deploy/aws/stack.yaml",
            check -> launch(check, pool));
      }
    }
  }

  /** Returns whether EC2 gave the answers that the check asked for. */
  private boolean attempt(String name, String fix, Check check) {
    try {
      check.run(name);
      return true;
    } catch (IOException e) {
      findings.fail(name, String.valueOf(e.getMessage()), fix);
      return false;
    }
  }

  private void securityGroup(String check) throws IOException {
    String id = instances.securityGroup();
    Ec2Answer groups = ec2.call("DescribeSecurityGroups", "GroupId.1", id);
    String rules = "securityGroupInfo/item/ipPermissions/item/";
    List<String> outsiders = groups.texts(rules + "ipRanges/item/cidrIp");
    outsiders.addAll(groups.texts(rules + "ipv6Ranges/item/cidrIpv6"));
    if (!outsiders.isEmpty()) {
      findings.warn(
          check,
          "It lets " + String.join(", ", outsiders) + " reach the machines",
          "Remove those rules. The SGA needs none");
    }
    List<String> protocols =
        groups.all("securityGroupInfo/item/ipPermissions/item").stream()
            .filter(rule -> rule.texts("groups/item/groupId").contains(id))
            .map(rule -> rule.text("ipProtocol"))
            .collect(Collectors.toList());
    if (!protocols.contains("-1") && !protocols.containsAll(Arrays.asList("tcp", "udp"))) {
      findings.warn(
          check,
          "Machines cannot reach each other by both TCP and UDP, so a parallel command would fail",
          "Allow all traffic from the group itself");
    }
    findings.otherwiseOk(check, "Machines reach each other, and no address reaches them");
  }

  private void size(String check, Pool pool) throws IOException {
    Ec2Answer type = typeOf(pool);
    if (pool.spot() && !type.texts("supportedUsageClasses/item").contains("spot")) {
      findings.fail(
          check,
          pool.size() + " has no spot machines",
          "Turn " + keys(pool, "spot", "spot") + " off, or choose another type");
    }
    int gpus = type.texts("gpuInfo/gpus/item/count").stream().mapToInt(Integer::parseInt).sum();
    findings.size(
        check,
        pool,
        Integer.parseInt(type.text("vCpuInfo/defaultVCpus")),
        Long.parseLong(type.text("memoryInfo/sizeInMiB")),
        gpus);
  }

  private void image(String check, Pool pool) throws IOException {
    Ec2Answer image = ec2.image(pool.image());
    if (STOCK_OWNERS.contains(image.text("imageOwnerId"))) {
      findings.stockImage(check, pool, settings, AwsServices.EXECUTOR_SOURCE);
    }
    String architecture = image.text("architecture");
    if (!typeOf(pool).texts("processorInfo/supportedArchitectures/item").contains(architecture)) {
      findings.fail(
          check,
          pool.size() + " cannot boot an image for " + architecture,
          "Choose another for " + keys(pool, "image", "image"));
    }
    findings.otherwiseOk(check, pool.image() + " exists");
  }

  /** EC2 answers a dry run that it would have allowed with an error of its own. */
  private void launch(String check, Pool pool) throws IOException {
    InstanceTemplate template =
        new InstanceTemplate(instances, "doctor", machine -> "#cloud-config\n");
    Ec2Answer image = ec2.image(pool.image());
    for (String subnet : instances.subnets()) {
      Map<String, String> trial = template.describe("trial", pool, image, subnet);
      trial.put("DryRun", "true");
      try {
        ec2.call("RunInstances", trial);
      } catch (Ec2Exception e) {
        if (e.isZoneFull()) {
          findings.warn(
              check,
              subnet + " cannot take such a machine. " + e.getMessage(),
              "Add a subnet in another zone");
        } else if (!e.code().equals("DryRunOperation")) {
          throw e;
        }
      }
    }
    findings.otherwiseOk(
        check,
        "The server may launch it. Only --smoke tries the quota and the machine's own rights");
  }

  private Ec2Answer typeOf(Pool pool) throws IOException {
    return ec2
        .call("DescribeInstanceTypes", "InstanceType.1", pool.size())
        .all("instanceTypeSet/item")
        .stream()
        .findFirst()
        .orElseThrow(() -> new IOException("The region has no type " + pool.size()));
  }

  private static String keys(Pool pool, String general, String own) {
    return "aws_instance_" + general + " or sga_pool_" + pool.name() + "_" + own;
  }
}
