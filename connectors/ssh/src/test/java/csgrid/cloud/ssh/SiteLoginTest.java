package csgrid.cloud.ssh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.settings.Settings;
import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.store.Trees;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which computing centres guard their login nodes. */
class SiteLoginTest extends OnSharedServer {
  private static final List<String> ED25519 = List.of("ed25519");

  @Test
  void aJumpHostCarriesEverythingAndIsReachedAgainAfterADrop() throws Exception {
    byte[] input = Trees.random(1, 12 << 20);
    try (OpenSshServer jump = OpenSshServer.start(dir, ED25519, "DisableForwarding no")) {
      try (SshHost client = new SshHost(read(through(jump)))) {
        assertThat(client.run("cat", input).stdout()).isEqualTo(input);
        assertThat(jump.logins()).isEqualTo(1);

        try (RemoteScript running = client.open("echo; cat")) {
          assertThat(running.stdout().read()).isEqualTo('\n');
          jump.dropConnections();
          assertThatThrownBy(() -> running.stdout().read())
              .isInstanceOf(ConnectionLostException.class);
        }
        assertThat(client.run("echo back").stdoutText()).isEqualTo("back\n");
      }
      assertThat(SshThreads.names()).isEmpty();
    }
  }

  @Test
  void aSilentJumpHostIsNoticed() throws Exception {
    try (OpenSshServer jump = OpenSshServer.start(dir, ED25519, "DisableForwarding no");
        FaultyProxy proxy = new FaultyProxy(jump.target());
        SshHost client =
            new SshHost(
                ImmutableSshTarget.copyOf(server.target())
                    .withSilenceTimeout(Duration.ofSeconds(2))
                    .withJumpHost(proxy.target()));
        RemoteScript running = client.open("echo; cat")) {
      assertThat(running.stdout().read()).isEqualTo('\n');
      proxy.freeze();

      assertThatThrownBy(() -> running.stdout().read()).isInstanceOf(ConnectionLostException.class);
    }
  }

  @Test
  void aJumpHostThatIsNotKnownOrWillNotForwardIsNamed() throws Exception {
    try (OpenSshServer jump = OpenSshServer.start(dir)) {
      Properties given = through(jump);
      assertThatThrownBy(() -> logIn(read(given)))
          .isInstanceOf(ConnectionLostException.class)
          .hasMessageContainingAll("jump host " + jump.target(), "TCP forwarding");

      given.setProperty("ssh_jump_host_key", server.hostKeyLine());
      assertThatThrownBy(() -> logIn(read(given)))
          .isInstanceOf(HostKeyException.class)
          .hasMessageContaining("" + jump.target());

      given.remove("ssh_jump_host");
      assertThatThrownBy(() -> read(given)).hasMessageContaining("ssh_jump_host");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ed25519", "ecdsa", "rsa -b 2048"})
  void aCertificateBesideTheKeyLogsInAndARenewedOneEndsThePause(String type) throws Exception {
    String sign = "ssh-keygen -q -s ca -I test -n " + server.target().user() + " -V ";
    Trees.shell(
        dir,
        "ssh-keygen -qt ed25519 -N '' -f ca; ssh-keygen -qt "
            + type
            + " -N '' -f id; "
            + sign
            + "-2d:-1d id.pub; touch -d yesterday id-cert.pub");
    try (OpenSshServer site =
        OpenSshServer.start(dir.resolve("sshd"), ED25519, "TrustedUserCAKeys " + dir + "/ca.pub")) {
      Properties given = site.settings();
      given.setProperty("ssh_private_key_path", dir + "/id");
      try (SshHost client = new SshHost(read(given))) {
        assertThatThrownBy(() -> client.run("true"))
            .isInstanceOf(LoginRefusedException.class)
            .hasMessageContainingAll("id-cert.pub", "expired");

        Trees.shell(dir, sign + "-1h:+1h id.pub");
        assertThat(client.run("echo in").stdoutText()).isEqualTo("in\n");
      }

      Trees.shell(dir, sign + "-2d:-1d id.pub");
      site.authorize(KeyPairs.publicLine(dir.resolve("id")));
      logIn(read(given));
    }
  }

  @Test
  void aSecondFactorIsNamedAndTheHostIsThenLeftAlone() throws Exception {
    try (OpenSshServer site =
            OpenSshServer.start(
                dir,
                ED25519,
                "PasswordAuthentication yes",
                "AuthenticationMethods publickey,password");
        SshHost client = new SshHost(read(site.settings()))) {
      IntStream.range(0, 20)
          .parallel()
          .forEach(
              call ->
                  assertThatThrownBy(() -> client.run("true"))
                      .isInstanceOf(LoginRefusedException.class)
                      .hasMessageContaining("asks for a second factor (password)"));

      assertThatThrownBy(() -> client.run("true")).hasMessageContaining("next login waits until");
      await().until(() -> site.refusals() > 0);
      assertThat(site.refusals()).isEqualTo(1);
    }
  }

  private static Properties through(OpenSshServer jump) {
    Properties given = server.settings();
    jump.settings()
        .forEach((key, value) -> given.put(key.toString().replace("ssh_", "ssh_jump_"), value));
    return given;
  }

  private static SshTarget read(Properties given) throws Exception {
    Settings settings = new Settings(given);
    SshTarget target = SshSettings.read(settings);
    settings.check();
    return target;
  }

  private static void logIn(SshTarget target) throws IOException {
    try (SshHost client = new SshHost(target)) {
      assertThat(client.run("echo in").stdoutText()).isEqualTo("in\n");
    }
  }
}
