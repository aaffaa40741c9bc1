package csgrid.cloud.sga.fogbow;

import csgrid.cloud.link.attempt.ServerBoot;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.ssh.script.ScriptResult;
import csgrid.cloud.ssh.script.ShellScript;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has VMs power themselves off once they have no work and no server. Thread-safe. */
final class Watchdog {
  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final ShellScript SCRIPT = new ShellScript(Watchdog.class, "watchdog.sh");
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);

  private final FogbowSettings settings;
  private final String serverBoot;
  private final AtomicBoolean warned = new AtomicBoolean();

  Watchdog(FogbowSettings settings) throws IOException {
    this.settings = settings;
    this.serverBoot = ServerBoot.id();
  }

  /** User data, which watches from the start, even if the SGA never logs in. */
  String bootScript() {
    return script("boot", settings.bootTimeout().plus(settings.orphanTimeout()));
  }

  /** Tells a VM that its server lives, and starts its watchdog if it has none. */
  void renew(String name, SshHost host) throws IOException {
    ScriptResult result = host.run(script("renew", settings.orphanTimeout()), CALL_LIMIT);
    if (result.exitCode() != 0 && !warned.getAndSet(true)) {
      LOG.warn(
          "If the server is lost, machine {} powers off only if its site runs user data: {}",
          name,
          result.stderr().trim());
    }
  }

  /** For a VM that cannot be deleted. Its connection may end before it has answered. */
  void powerOff(String name, SshTarget target) {
    try (SshHost host = new SshHost(target)) {
      host.run(script("now", Duration.ZERO), CALL_LIMIT).orThrow("power it off");
    } catch (IOException e) {
      LOG.info("Machine {} did not confirm that it powers off: {}", name, e.getMessage());
    }
  }

  private String script(String action, Duration wait) {
    return SCRIPT.with(action, serverBoot, Math.max(1, wait.toMillis() / 1000), settings.sshUser());
  }
}
