package csgrid.cloud.executor;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;

/** Asks the machine, not the executor, what it offers, so that a fault of ours skips no test. */
final class TestMachine {
  private TestMachine() {}

  static void assumeBubblewrap() throws IOException, InterruptedException {
    assumeTrue(
        succeeds("bwrap --unshare-pid --unshare-net --ro-bind / / --proc /proc true"),
        "Needs bubblewrap, with namespaces allowed");
  }

  static void assumeFullSandbox() throws IOException, InterruptedException {
    assumeBubblewrap();
    assumeTrue(succeeds("setpriv --reuid=nobody true && [ $(id -u) = 0 ]"), "Needs root");
    String version1 = "[ -w memory/tasks ] && [ -w pids/tasks ] && [ -w cpuacct/tasks ]";
    String version2 =
        "cd .$(sed -n 's,/sga-executor$,,; s/^0:://p' /proc/self/cgroup) && [ -w cgroup.procs ]"
            + " && grep -q 'memory.*pids' cgroup.subtree_control";
    assumeTrue(
        succeeds("cd /sys/fs/cgroup && { %s || { %s; }; }".formatted(version1, version2)),
        "Needs cgroups version 1, or a version 2 group that passes on memory and pids");
  }

  static void assumeFirewall() throws IOException, InterruptedException {
    assumeFullSandbox();
    boolean works =
        succeeds("PATH=$PATH:/usr/sbin unshare --net sh -c 'ip link && nft add table inet trial'");
    String need = "Needs network namespaces, and the packages iproute2 and nftables";
    assertTrue(works || System.getenv("CI") == null, need);
    assumeTrue(works, need);
  }

  private static boolean succeeds(String line) throws IOException, InterruptedException {
    return new ProcessBuilder("sh", "-c", line).start().waitFor() == 0;
  }
}
