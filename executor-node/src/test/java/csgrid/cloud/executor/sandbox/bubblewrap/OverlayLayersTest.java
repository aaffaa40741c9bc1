package csgrid.cloud.executor.sandbox.bubblewrap;

import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.image;
import static csgrid.cloud.executor.sandbox.bubblewrap.TestSandbox.shell;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.executor.TestMachine;
import csgrid.cloud.executor.linux.Processes;
import csgrid.cloud.executor.process.Programs;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.view.BusyboxImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverlayLayersTest extends LayersContract {
  private static final String LIST =
      "find . -type f | sort | while read -r f; do echo $f $(stat -c %a $f) $(cat $f); done; find ."
          + " | sort";

  @Override
  Path disk(Path temp) {
    return temp;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo more >>a/one; chmod 700 top; rm b/three; mkdir empty",
        "mv a c; echo new >c/deep/new; rm c/one",
        "rm -r a; mv b a",
        "perl -e 'rename q(a/deep), q(b/moved) or die'; mv b c; mkdir b",
        "rm -r a; mkdir -p a/deep; rm top; mkdir top; rm -r b; echo file >b"
      })
  void theUpperFolderHoldsWhatACopyWouldHaveGained(String line) throws Exception {
    Path snapshot = Files.createTempDirectory(disk, "snapshot");
    for (String name : List.of("top", "a/one", "a/deep/two", "b/three")) {
      put(snapshot, name, name, "rw-------");
    }
    String before = inFolder(snapshot, LIST);
    Path result = Files.createTempDirectory(disk, "result");
    MountSources.copy(snapshot, result);

    try (TestSandbox.Run run = sandbox.prepare(shell("set -e; " + line + "; " + LIST))) {
      TestMachine.require(run.place.layOver(snapshot), "Needs overlays, and Linux 5.19");
      String seen = run.output();
      for (TreePath removed : run.place.removedPaths()) {
        FileTrees.delete(result.resolve(removed.toString()));
      }
      MountSources.copy(run.files, result);

      assertThat(inFolder(result, LIST)).isEqualTo(seen).isNotEqualTo(before);
    }
    assertThat(inFolder(snapshot, LIST)).isEqualTo(before);
    assertThat(Files.readString(Path.of("/proc/self/mountinfo"))).doesNotContain("sga-sandbox");
  }

  /** The user's id differs on purpose: under runc it is root. */
  @Test
  void aCommandSeesWhatItWouldUnderRunc() throws Exception {
    TestMachine.require(Files.exists(Path.of("/usr/sbin/runc")), "Needs runc");
    Path bundle = Files.createTempDirectory(disk, "bundle");
    Path root = BusyboxImage.writeTo(bundle.resolve("rootfs"));
    put(root, "app/private", "mine", "rw-------");
    put(root, "app/run", "#!/bin/sh\necho \"$0 $1\"", "rwxr-x---");
    Files.createSymbolicLink(root.resolve("app/link"), Path.of("/app/../../app/private"));
    String line =
        "pwd; echo $PATH $GREETING; run x; cat link; echo more >>private; mkdir new; find /app /bin"
            + " | sort | while read -r f; do stat -c '%n %F %a' $f; readlink $f; done; ls /dev/null"
            + " /dev/zero /dev/urandom /proc/self/status; cat private";
    Map<String, String> variables = Map.of("PATH", "/app:/bin", "GREETING", "hello");
    Image image = image(root).withEnvironment(variables).withWorkingFolder("/app");

    String ours =
        sandbox.output(TestSandbox.task().addSteps(step(root, line).image(image).build()));

    inFolder(bundle, "runc spec");
    Path file = bundle.resolve("config.json");
    ObjectNode config = (ObjectNode) Json.MAPPER.readTree(file.toFile());
    ObjectNode process =
        ((ObjectNode) config.get("process")).put("terminal", false).put("cwd", "/app");
    process.putArray("args").add("sh").add("-c").add(line);
    process.putArray("env").add("PATH=/app:/bin").add("GREETING=hello");
    process.remove("rlimits");
    ((ObjectNode) config.get("root")).put("readonly", false);
    Json.MAPPER.writeValue(file.toFile(), config);
    assertThat(ours)
        .contains("/app/run x", "minemore")
        .isEqualTo(inFolder(bundle, "runc --root state run " + bundle.getFileName()));
  }

  private static String inFolder(Path folder, String line) throws IOException {
    Processes.Answer answer =
        Processes.run(
            List.of(
                "/bin/sh",
                "-c",
                "export PATH=" + Programs.PATH + "; cd \"$0\"; " + line,
                "" + folder));
    assertThat(answer.succeeded()).as(answer.text()).isTrue();
    return answer.text();
  }
}
