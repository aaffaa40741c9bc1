package csgrid.cloud.sga.slurm.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.sga.slurm.client.SlurmClient;
import csgrid.cloud.ssh.script.ShellScript;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The batch script in a folder that job 7 has claimed, as after the death of that job's node. */
class BatchScriptTest {
  @TempDir Path state;

  @ParameterizedTest
  @CsvSource({"7, false, true", "7, true, false", "8, false, false"})
  void onlyASecondRunOfAJobWithoutAResultGivesARequeueAsTheCause(
      String job, boolean hasResult, boolean requeued) throws Exception {
    Path folder = Files.createDirectory(state.resolve("key"));
    Files.writeString(folder.resolve("job"), "logs='" + folder + "'\n");
    Files.writeString(folder.resolve("claimed"), "7 1.000000000 n1\n");
    if (hasResult) {
      Files.createFile(folder.resolve("result"));
    }
    String script = new ShellScript(JobFiles.class, "job.sh").text();
    ProcessBuilder run = new ProcessBuilder("sh", "-c", script, "job", folder.toString());
    run.environment().put("SLURM_JOB_ID", job);
    run.redirectErrorStream(true).redirectOutput(folder.resolve("slurm-" + job + ".log").toFile());

    assertThat(run.start().waitFor()).isEqualTo(1);

    assertThat(folder.resolve("sga-stdout.log")).doesNotExist();
    assertThat(described().lines().anyMatch(line -> line.matches("cause .*JOB REQUEUE.*")))
        .isEqualTo(requeued);
  }

  private String described() throws Exception {
    String functions = new ShellScript(SlurmClient.class, "cluster.sh").text();
    ProcessBuilder poll = new ProcessBuilder("sh", "-c", functions + "describe '' key");
    poll.environment().put("state", state.toString());
    return new String(poll.start().getInputStream().readAllBytes(), UTF_8);
  }
}
