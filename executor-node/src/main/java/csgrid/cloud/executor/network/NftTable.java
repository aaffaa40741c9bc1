package csgrid.cloud.executor.network;

import csgrid.cloud.executor.process.Programs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One command's nftables table. It is owned by an nft process that runs beside the command, so a
 * reload of the machine's own firewall leaves it alone, and it goes when the executor does. A rule
 * starts with its chain's name.
 */
final class NftTable implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NftTable.class);
  private static final List<String> HOLD = Programs.script(NftTable.class, "hold-rules.sh");

  /** Nft says nothing of a success, so this question follows each change. */
  private static final String QUESTION = "describe meta skgid";

  private static final String ANSWER = "meta expression";

  private final String table = "inet sga_command_" + UUID.randomUUID().toString().replace("-", "");
  private final HelperProcess nft;

  private NftTable() throws IOException {
    Programs.find("nft");
    nft = new HelperProcess("nft", HOLD);
  }

  static NftTable create(List<String> chains, List<String> rules) throws IOException {
    NftTable created = new NftTable();
    try {
      created.own();
      created.extend(chains, rules);
      return created;
    } catch (IOException e) {
      created.close();
      throw e;
    }
  }

  /** Adds chains and then rules, all or none. */
  void extend(List<String> chains, List<String> rules) throws IOException {
    change("add", chains, rules);
  }

  /** Empties chains and then adds rules, all or none. */
  void refill(List<String> chains, List<String> rules) throws IOException {
    change("flush", chains, rules);
  }

  @Override
  public void close() {
    try {
      apply("delete table " + table);
    } catch (IOException e) {
      LOG.debug("The table {} was not there to delete", table, e);
    }
    nft.close();
  }

  private void own() throws IOException {
    try {
      apply("add table " + table + " { flags owner; }");
    } catch (IOException e) {
      LOG.debug("Tables have owners only from Linux 5.12 and nftables 1.0", e);
      apply("add table " + table);
    }
  }

  private void change(String verb, List<String> chains, List<String> rules) throws IOException {
    List<String> changes = new ArrayList<>();
    chains.forEach(chain -> changes.add(verb + " chain " + table + " " + chain));
    rules.forEach(rule -> changes.add("add rule " + table + " " + rule));
    apply(String.join("; ", changes));
  }

  /** One line is one transaction. */
  private void apply(String line) throws IOException {
    for (String said : nft.ask(List.of(line, QUESTION), ANSWER)) {
      if (said.contains("Error")) {
        throw new IOException("nft says: " + said);
      }
    }
  }
}
