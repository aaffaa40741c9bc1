package csgrid.cloud.executor.network;

import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The rules that follow the sockets of one command's group id. */
public final class CommandRules implements AutoCloseable {
  private static final List<String> CHAINS =
      List.of(
          "refuse",
          "members",
          "from_members",
          "arrival",
          "command",
          "output { type filter hook output priority -150; }");

  final NftTable table;
  private final int group;

  /** The group's packets pass through the chain {@code command}, and others {@code output}. */
  CommandRules(int group, List<String> rules) throws IOException {
    List<String> all = new ArrayList<>();
    all.add("refuse meta l4proto tcp reject with tcp reset");
    all.add("refuse reject");
    all.add("output meta skgid " + group + " goto command");
    all.addAll(rules);
    this.group = group;
    this.table = NftTable.create(CHAINS, all);
  }

  public int group() {
    return group;
  }

  /** Replaces what the chain {@code members} accepts, and what {@code from_members} looks at. */
  void admit(Set<InetAddress> members) throws IOException {
    List<String> rules = new ArrayList<>();
    for (InetAddress member : members) {
      rules.add("members " + Firewall.to(Firewall.text(member)) + " accept");
      rules.add("from_members " + Firewall.from(member) + " goto arrival");
    }
    table.refill(List.of("members", "from_members"), rules);
  }

  @Override
  public void close() {
    table.close();
  }
}
