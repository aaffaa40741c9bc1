package csgrid.cloud.executor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a part of a test in a network namespace of its own, from which nothing leads out. */
final class NetworkNamespace {
  private NetworkNamespace() {}

  /** Calls the class's {@code main} with the folder. The addresses are the loopback's. */
  static void run(Class<?> inside, Path temp, String... addresses) throws Exception {
    TestMachine.requireFirewall();
    String devices =
        "PATH=$PATH:/usr/sbin; for kind in veth bridge 'vxlan id 1 dstport 289'; do ip link add"
            + " type $kind; done";
    TestMachine.require(
        new ProcessBuilder("unshare", "--net", "sh", "-ec", devices).start().waitFor() == 0,
        "Needs a kernel that has veth, bridge and vxlan");
    StringBuilder enter = new StringBuilder("PATH=$PATH:/usr/sbin; ip link set lo up; ");
    for (String address : addresses) {
      enter.append("ip address add ").append(address).append(" dev lo; ");
    }
    List<String> words =
        new ArrayList<>(List.of("unshare", "--net", "sh", "-ec", enter + "exec \"$@\"", "sh"));
    words.addAll(List.of(System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path")));
    words.addAll(List.of(inside.getName(), temp.toString()));
    Path output = temp.resolve("output");
    Process process =
        new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      assertThat(process.waitFor(4, TimeUnit.MINUTES) && process.exitValue() == 0)
          .as(Files.readString(output))
          .isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  /** Runs lines of shell that must succeed, and returns their output. */
  static String shell(String lines) throws IOException, InterruptedException {
    Process shell = new ProcessBuilder("sh", "-ec", lines).redirectErrorStream(true).start();
    String said = String.join("\n", shell.inputReader().lines().toList());
    assertThat(shell.waitFor()).as(said).isZero();
    return said;
  }
}
