package csgrid.cloud.mock;

import static org.assertj.core.api.Assertions.assertThat;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.omg.CORBA.UserException;
import sgaidl.RetrievedInfo;
import sgaidl.SGACommand;

/** A server with a puppet SGA, a folder as its remote side, and a clock that tests move. */
@Timeout(60)
abstract class PuppetStage {
  static final Duration LIMIT = Duration.ofSeconds(30);

  @TempDir Path folder;
  final FolderTransfer transfer = new FolderTransfer();
  final AtomicLong clock = new AtomicLong();
  Path root;
  MockServer server;
  Sga sga;
  Project project;
  Program shell;

  @BeforeEach
  void open() throws Exception {
    root = folder.resolve("the node's root");
    startServer();
    project = server.createProject("admin", "test");
    shell = server.installScript("shell", "1.2.30", "eval \"$1\"");
  }

  void startServer() throws Exception {
    server =
        MockServer.builder(folder.resolve("server"))
            .daemon("puppet", PuppetSga::new)
            .daemon("spare", SpareSga::new)
            .transfer("folder", services -> transfer)
            .ticker(clock::get)
            .renewalSeconds(100)
            .patience(Duration.ZERO)
            .pollInterval(Duration.ofMillis(10))
            .open();
    sga = server.startSga("puppet", settings());
  }

  Properties settings() {
    Properties settings = PuppetSga.settings();
    settings.setProperty(ISGADataTransfer.TRANSFER_NAME_PROPERTY, "folder");
    settings.setProperty(ISGADataTransfer.ROOT, root.toString());
    return settings;
  }

  @AfterEach
  void close() throws Exception {
    server.close();
  }

  PuppetSga puppet() {
    return (PuppetSga) sga.daemon();
  }

  Command submit(String script) throws Exception {
    return sga.submit(CommandRequest.of(project, shell, script));
  }

  Command finish(Command command) throws Exception {
    puppet().run(command);
    assertThat(command.await(LIMIT)).isEqualTo(Outcome.COMPLETED);
    return command;
  }

  void retrieve(Command command, SGACommand handle) throws UserException {
    RetrievedInfo[] survivors = {new RetrievedInfo(command.id(), handle)};
    assertThat(puppet().host.commandRetrieved(PuppetSga.NAME, survivors)).isTrue();
  }

  void assertBroke(Rule... rules) {
    assertThat(server.takeViolations()).extracting(Violation::rule).containsExactly(rules);
  }
}
