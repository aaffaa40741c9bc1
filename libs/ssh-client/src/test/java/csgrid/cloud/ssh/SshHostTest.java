package csgrid.cloud.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class SshHostTest {
  @Test
  void runsAndCopies(@TempDir Path folder) throws IOException {
    try (OpenSshServer server = OpenSshServer.start(folder.resolve("sshd"));
        SshHost host = new SshHost(server.target())) {
      CommandResult result = host.run("cat\necho 'it'\\''s' >&2\nexit 3", "in".getBytes(UTF_8));
      assertThat(result.stdoutText()).isEqualTo("in");
      assertThat(result.stderr()).isEqualTo("it's\n");
      assertThat(result.exitCode()).isEqualTo(3);
      new TarUpload().add(new byte[] {1}, 0755, "a/ç").sendTo(host, folder + "/there");
      server.dropConnections();
      Path back = folder.resolve("back");
      assertThat(TarDownload.fetch(host, "tar -C " + folder + "/there -cf - .", back).written())
          .containsExactly("a", "a/ç");
      assertThat(Files.readAllBytes(back.resolve("a/ç"))).containsExactly(1);
    }
  }
}
