package csgrid.cloud.executor.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.executor.process.CommandUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Refuses the commands' user some addresses, such as a cloud's metadata service. The rules follow
 * the user and not a sandbox, so they hold in every sandbox that shares the machine's network.
 */
record Firewall(CommandUser user, List<String> addresses) {
  /** Replaces the rules in one transaction, so it may be repeated while commands run. */
  void raise() throws IOException {
    if (addresses.isEmpty()) {
      return;
    }
    Path program =
        Stream.of(CommandProcess.PATH.split(":", -1))
            .map(folder -> Path.of(folder, "nft"))
            .filter(Files::isExecutable)
            .findFirst()
            .orElseThrow(() -> new IOException("there is no nft"));
    Process nft = new ProcessBuilder(program.toString(), rules()).redirectErrorStream(true).start();
    String complaint = new String(nft.getInputStream().readAllBytes(), UTF_8);
    if (nft.onExit().join().exitValue() != 0) {
      throw new IOException("nft says: " + complaint.lines().findFirst().orElse("nothing"));
    }
  }

  private String rules() {
    String uid = Integer.toUnsignedString(user.uid());
    String table = "inet sga_commands_" + uid;
    StringBuilder rules = new StringBuilder();
    for (String address : addresses) {
      String family = address.contains(":") ? "ip6" : "ip";
      rules.append("meta skuid %s %s daddr %s jump refuse\n".formatted(uid, family, address));
    }
    // Azure's host agent shares its address with the network's name server.
    return """
    add table %1$s
    delete table %1$s
    table %1$s {
      chain refuse {
        meta l4proto { tcp, udp } th dport 53 accept
        meta l4proto tcp reject with tcp reset
        reject
      }
      chain output {
        type filter hook output priority -150
        %2$s
      }
    }
    """
        .formatted(table, rules);
  }
}
