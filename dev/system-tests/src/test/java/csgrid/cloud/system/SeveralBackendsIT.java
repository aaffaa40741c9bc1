package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import csgrid.cloud.bench.slurm.PrivateSlurm;
import csgrid.cloud.local.EmulatedCloud;
import csgrid.cloud.local.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** One server with a cluster and both clouds. */
@EnabledIf(Prerequisites.MOTO)
class SeveralBackendsIT extends SgaProcesses {
  @Test
  void aCommandGoesFromAFullClusterToAzureAndFromAzureWithoutQuotaToAws() throws Exception {
    assumeTrue(PrivateSlurm.isInstalled() || System.getenv("CI") != null, PrivateSlurm.ADVICE);
    Path sources = Path.of(System.getProperty("sga.sources"));
    Path classes = folder.resolve("azure-classes");
    Files.createDirectory(folder.resolve("project"));
    try (PrivateSlurm slurm =
            PrivateSlurm.start(sources, folder.resolve("slurm"), "--cpus", "1", "--quick");
        EmulatedCloud azure =
            EmulatedCloud.start("azure", folder.resolve("azure"), executorThatLists(classes));
        EmulatedCloud aws =
            EmulatedCloud.start("aws", folder.resolve("aws"), dist.resolve("bin/sga-executor"))) {
      try (Launched server =
          launch(
              "serve",
              "--config",
              config(slurm.settings(folder, folder.resolve("cluster")), "sga_max_queue", "1"),
              "--config",
              config(azure.settings(), "sga_idle_timeout", "1s"),
              "--config",
              config(aws.settings(), "sga_idle_timeout", "1s"))) {
        server.awaitOutput("^ready$");
        assertThat(run("first")).containsPattern("SGA +slurm");
        String running = submit("--", "sleep", "600");
        // Until it runs, it may count as the one command that the cluster's queue holds.
        await()
            .atMost(Stage.PATIENCE)
            .untilAsserted(
                () ->
                    assertThat(sga(0, "status", running).out()).containsPattern("Phase +running"));
        String queued = submit("--", "sleep", "600");

        assertThat(run("second"))
            .containsPattern("SGA +azure")
            .containsPattern("Refused by +slurm: ");

        azure.setQuota(0);
        await().atMost(Stage.PATIENCE).until(() -> azure.machines().isEmpty());
        assertThat(run("third"))
            .containsPattern("SGA +aws")
            .containsPattern("Refused by +azure: .*quota");

        sga(0, "cancel", running, queued);
      }
      assertThat(aws.machines()).isEmpty();
    }
    assertThat(classes).content().contains("com.azure.").doesNotContain("software.amazon.");
  }

  /** Runs a command that writes a file of that name, and gives its status. */
  private String run(String name) throws Exception {
    String id = submit("--wait", "--", "sh", "-c", "echo done >" + name);
    assertThat(folder.resolve("project").resolve(name)).hasContent("done");
    return sga(0, "status", id).out();
  }

  private String submit(String... arguments) throws Exception {
    List<String> line = new ArrayList<>(List.of("submit", "--project", folder + "/project"));
    line.addAll(List.of(arguments));
    return sga(0, line.toArray(String[]::new)).out().lines().findFirst().orElseThrow();
  }

  private String config(Properties settings, String key, String value) throws IOException {
    settings.setProperty(key, value);
    return Files.move(
            save(settings), folder.resolve(settings.get("csbase_sga_name") + ".properties"))
        .toString();
  }

  private Path executorThatLists(Path classes) throws IOException {
    Path script =
        Files.writeString(
            folder.resolve("executor"),
            "#!/bin/sh\nSGA_EXECUTOR_JAVA_OPTS=-Xlog:class+load:file=%s exec '%s' \"$@\"\n"
                .formatted(classes, dist.resolve("bin/sga-executor")));
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return script;
  }
}
