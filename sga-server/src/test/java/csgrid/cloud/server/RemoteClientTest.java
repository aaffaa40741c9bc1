package csgrid.cloud.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Tally;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client that sends its own files and writes its own results, also across cuts. */
class RemoteClientTest extends LabFixture {
  private static final int MEGABYTE = 1 << 20;

  private String token;
  private CommandService ana;

  @BeforeEach
  void connect() throws Exception {
    token = addUser("ana");
    ana = remote(token).commands();
  }

  @Test
  void resultsWaitOnTheServerUntilTheirClientWritesThem() throws Exception {
    String sweep = ana.submit(unsigned(true), copies(20)).sweep();
    for (int index = 0; index < 20; index++) {
      String name = "out/" + index;
      first.end(
          index,
          0,
          copy ->
              Files.writeString(
                  Files.createDirectory(copy.resolve("out")).resolveSibling(name), name));
    }
    assertThat(waitFor(service, named(sweep)).succeeded()).isEqualTo(20);
    restart();

    assertThat(list(named(sweep))).allMatch(CommandInfo::owed);
    assertThat(project.resolve("out")).doesNotExist();
    assertThat(first.released).isEmpty();

    assertThat(ana.fetch(new FetchRequest(named(sweep), null, false)).commands())
        .hasSize(20)
        .allMatch(Affected.Entry::changed);
    assertThat(project.resolve("out").toFile().list()).hasSize(20);
    assertThat(project.resolve("out/7")).hasContent("out/7");
    assertThat(list(named(sweep))).noneMatch(CommandInfo::owed);
    await().until(() -> first.released.size() == 20);
  }

  @Test
  void twoClientsThatWaitTogetherReportNoClash() throws Exception {
    Accepted sweep = ana.submit(unsigned(true), copies(8));
    for (int index = 0; index < 8; index++) {
      first.end(index, 0, writes("out" + index, "made"));
      done(sweep.ids().get(index));
    }

    FutureTask<Tally> other =
        new FutureTask<>(() -> waitFor(remote(token).commands(), Selection.ALL));
    new Thread(other).start();
    Tally own = waitFor(ana, Selection.ALL);

    assertThat(List.of(other.get(), own)).extracting(Tally::succeeded).allMatch(n -> n == 8);
    assertThat(list(Selection.ALL)).noneMatch(CommandInfo::owed);
    assertThat(project.toFile().list()).hasSize(9);
  }

  @Test
  void aFileIsRefusedAsAMount() {
    Map<String, String> mount = Map.of("sga_mount", "" + project.resolve("f"));

    assertRefused(
        ServiceException.Kind.REFUSED,
        "is a file",
        () -> ana.submit(unsigned(false).withParameters(mount), copies(1)));
  }

  @Test
  void aClashKeepsTheUsersVersionUntilTheyChoose() throws Exception {
    List<String> ids = ana.submit(unsigned(true), copies(3)).ids();
    for (int index = 0; index < 3; index++) {
      first.end(index, 0, writes("f", "from " + index));
      done(ids.get(index));
    }

    assertThat(waitFor(ana, Selection.ALL).unfetched()).isEqualTo(2);
    assertThat(project.resolve("f")).hasContent("from 0");
    assertThat(ana.fetch(new FetchRequest(named(ids.get(1)), null, false)).problems())
        .singleElement()
        .asString()
        .contains("Not written to the project: f");

    ana.fetch(new FetchRequest(named(ids.get(1)), "" + folder.resolve("theirs"), false));
    ana.fetch(new FetchRequest(named(ids.get(2)), null, true));
    assertThat(folder.resolve("theirs/f")).hasContent("from 1");
    assertThat(project.resolve("f")).hasContent("from 2");
    assertThat(folder.resolve("home/.local/state/csgrid-cloud/deleted"))
        .isDirectoryRecursivelyContaining("glob:**/f");
    assertThat(waitFor(ana, Selection.ALL).succeeded()).isEqualTo(3);
  }

  @Test
  void aRetrySendsTheProjectAsItIsNow() throws Exception {
    String id = ana.submit(unsigned(false), copies(1)).ids().get(0);
    first.end(0, 1, writes("partial", "half"));
    done(id);
    Files.writeString(project.resolve("f"), "mended");

    assertThat(ana.retry(named(id)).problems()).isEmpty();
    await().until(() -> first.tasks.size() == 2);
    first.end(
        1,
        0,
        copy ->
            Files.writeString(
                copy.resolve("seen"),
                Files.readString(copy.resolve("f")) + Files.readString(copy.resolve("partial"))));
    waitFor(ana, named(id));
    assertThat(project.resolve("seen")).hasContent("mendedhalf");
  }

  @Test
  void anAdministratorsWaitWritesNothingAtAnothersPath() throws Exception {
    CommandService chief =
        remote(
                administration
                    .add(new NewUser("chief", new UserChange(true, null, null, null, false)))
                    .token())
            .commands();
    String id = ana.submit(unsigned(false), copies(1)).ids().get(0);
    first.end(0, 0, writes("made", "ana's"));

    waitFor(chief, named(id));
    assertThat(chief.fetch(new FetchRequest(named(id), null, false)).problems())
        .singleElement()
        .asString()
        .contains("--into");
    chief.fetch(new FetchRequest(named(id), "" + folder.resolve("copy"), false));

    assertThat(project.resolve("made")).doesNotExist();
    assertThat(folder.resolve("copy/made")).hasContent("ana's");
    assertThat(info(id).owed()).isTrue();
  }

  @Test
  void filesTravelOnceAndCarryOnAfterACutEitherWay() throws Exception {
    byte[] input = random(1, 9 * MEGABYTE);
    byte[] output = random(2, 9 * MEGABYTE);
    Files.write(project.resolve("input"), input);
    try (CuttingRelay relay = new CuttingRelay(serverFolder.address().orElseThrow().port())) {
      CommandService client = remote(relay.url(), token).commands();
      relay.cutAfterSending(6 * MEGABYTE);
      String id = client.submit(unsigned(false), copies(1)).ids().get(0);
      first.end(
          0,
          0,
          copy -> {
            assertThat(copy.resolve("input")).hasBinaryContent(input);
            Files.write(copy.resolve("output"), output);
          });
      relay.cutAfterReceiving(6 * MEGABYTE);
      waitFor(client, named(id));

      assertThat(relay.cuts()).isEqualTo(2);
      assertThat(Arrays.equals(Files.readAllBytes(project.resolve("output")), output)).isTrue();
      assertThat(relay.received()).isLessThan(10 * MEGABYTE);

      Files.delete(project.resolve("output"));
      FileTrees.delete(folder.resolve("home"));
      long before = relay.sent();
      remote(relay.url(), token).commands().submit(unsigned(false), copies(1));
      assertThat(relay.sent() - before).isLessThan(MEGABYTE / 10);

      // Another user's having the same bytes saves nothing, and so shows nothing.
      remote(relay.url(), addUser("bo")).commands().submit(unsigned(false), copies(1));
      assertThat(relay.sent() - before).isGreaterThan(9 * MEGABYTE);
    }
  }

  private static byte[] random(int seed, int size) {
    byte[] bytes = new byte[size];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
