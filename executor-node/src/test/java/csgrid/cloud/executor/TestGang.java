package csgrid.cloud.executor;

import static csgrid.cloud.protocol.channel.NodeContract.eventually;

import csgrid.cloud.executor.sandbox.SandboxKind;
import csgrid.cloud.protocol.message.Assignment;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.ImmutableAssignment;
import csgrid.cloud.protocol.message.ImmutableMembership;
import csgrid.cloud.protocol.message.ImmutablePeer;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Two real nodes, {@code one} and {@code two}, with the test in the scheduler's place. */
final class TestGang implements AutoCloseable {
  final TestServer server;
  final TestNode first;
  final TestNode second;

  TestGang(Path temp) throws Exception {
    this(temp, Map.of());
  }

  TestGang(Path temp, Map<String, String> settings) throws Exception {
    server = new TestServer(temp);
    first = new TestNode(server, temp.resolve("one"), SandboxKind.AUTO, named("one", settings));
    second = new TestNode(server, temp.resolve("two"), SandboxKind.AUTO, named("two", settings));
  }

  static Assignment ranked(Assignment plain, int rank, int revision, Peer... peers) {
    return ImmutableAssignment.copyOf(plain)
        .withRevision(revision)
        .withMembership(
            ImmutableMembership.builder().rank(rank).elastic(true).peers(List.of(peers)).build());
  }

  /** Makes the second node a member. */
  Assignment join() throws IOException {
    return join(server.assign("c", "echo never > ran"));
  }

  Assignment join(Assignment plain) throws IOException {
    Assignment member = ranked(plain, 1, 0);
    second.begin(member);
    eventually(() -> contact(member).isPresent());
    return member;
  }

  ImmutablePeer peer(Assignment member) {
    return ImmutablePeer.builder()
        .node("two")
        .attemptKey(member.attemptKey())
        .contact(contact(member).orElseThrow())
        .askedToGo(false)
        .build();
  }

  Assignment lead(String script, Peer... peers) throws IOException {
    Assignment leader = ranked(server.assign("c", script), 0, 0, peers);
    first.begin(leader);
    return leader;
  }

  /** Waits for the first node's command, and returns its output and then its errors. */
  String said(Assignment leader) throws IOException {
    Outcome outcome = first.outcome(leader);
    if (outcome.reason() != Outcome.Reason.EXITED) {
      throw new AssertionError(outcome.toString());
    }
    Path logs = server.returned(leader).resolve(".cmds/logs");
    return Files.readString(logs.resolve("sga-stdout.log"))
        + Files.readString(logs.resolve("sga-stderr.log"));
  }

  Outcome dismiss(Assignment member) throws IOException {
    second.wish(member, Assignment.Wish.TERMINATE, 100);
    return second.outcome(member);
  }

  private Optional<String> contact(Assignment member) {
    return second.channel.newsOf(member.attemptKey()).stream()
        .map(AttemptStatus::contact)
        .filter(Objects::nonNull)
        .findFirst();
  }

  private static Map<String, String> named(String node, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("sga_node_name", node);
    return all;
  }

  @Override
  public void close() throws IOException {
    first.close();
    second.close();
    server.close();
  }
}
