package csgrid.cloud.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.FileList;
import csgrid.cloud.server.api.files.LogRequest;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.sga.Sender;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.tes.GrantedTrees;
import csgrid.cloud.server.users.AuditLog;
import csgrid.cloud.server.users.LimitedWork;
import csgrid.cloud.server.users.Rights;
import csgrid.cloud.server.users.Uploads;
import csgrid.cloud.server.users.UserAdministration;
import csgrid.cloud.server.users.UserFile;
import csgrid.cloud.store.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What one user of a shared server may see, name and use. */
class UsersTest extends LabFixture {
  private static final CommandQuery EVERYTHING =
      new CommandQuery(Selection.ALL, CommandQuery.Order.SUBMITTED, 0, 100);

  @Test
  void aUserSeesAndControlsOnlyTheirOwn() throws Exception {
    CommandService ana = remote(addUser("ana")).commands();
    CommandService bo = remote(addUser("bo")).commands();
    Accepted sweep = ana.submit(unsigned(true), copies(2));
    String id = sweep.ids().get(0);
    first.end(0, 1, writes("private", "ana's"));
    done(id);

    assertThat(ana.command(id).user()).isEqualTo("ana");
    assertThat(bo.commands(EVERYTHING).commands()).isEmpty();
    assertThat(bo.status().open() + bo.status().ended()).isZero();
    assertThat(bo.status().sgas().get(0).spentToday()).isNull();
    assertThat(bo.status().sgas().get(0).machines().get(0).commands()).isEmpty();
    assertThat(bo.cancel(Selection.ALL.only(Selection.State.OPEN)).commands()).isEmpty();
    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> bo.command(id),
            () -> bo.cancel(named(sweep.sweep())),
            () -> bo.retry(named(id)),
            () -> bo.fetch(new FetchRequest(named(id), "" + folder.resolve("loot"), false)),
            () -> bo.log(new LogRequest(id, 0, LogRequest.Output.STDOUT, 0)),
            () -> bo.files(id, FileList.Part.OUTPUTS),
            () -> bo.open(id, FileList.Part.OUTPUTS, "private"),
            () -> bo.graph(sweep.sweep(), 10),
            () -> bo.extend(sweep.sweep(), copies(1)))) {
      assertRefused(Kind.NOT_FOUND, "There is no", call);
    }
    assertRefused(Kind.FORBIDDEN, "another user's costs", () -> bo.report(Map.of("user", "ana")));
    assertRefused(Kind.FORBIDDEN, "drain", () -> bo.drain(true));
    assertThat(first.cancelled).isEmpty();
    assertThat(service.commands(EVERYTHING).commands()).hasSize(2);
  }

  @Test
  void onlyAnAdministratorActsForOthersOrManagesUsers() throws Exception {
    Connection ana = remote(addUser("ana"));

    assertRefused(
        Kind.FORBIDDEN,
        "may use --user",
        () -> ana.commands().submit(submission(false), copies(1)));
    assertRefused(Kind.FORBIDDEN, "list the users", () -> ana.users().list());
    UserChange promotion = new UserChange(true, null, null, null, false);
    assertRefused(Kind.FORBIDDEN, "manage users", () -> ana.users().change("ana", promotion));

    String token = administration.add(new NewUser("chief", promotion)).token();
    String id = remote(token).commands().submit(submission(false), copies(1)).ids().get(0);
    assertThat(info(id).user()).isEqualTo("user");
    assertThat(administration.audit(100).entries())
        .extracting(
            entry ->
                entry.user() + " " + entry.action() + (entry.refusal() == null ? "" : " refused"))
        .containsExactly(
            UserFile.OWNER + " add user",
            "ana submit refused",
            "ana set user refused",
            UserFile.OWNER + " add user",
            "chief submit");
  }

  @Test
  void aTokenIsKeptOnlyAsAHashAndStopsWorkingOnceRevokedOrReplaced() throws Exception {
    String token = addUser("ana");
    remote(token).commands().submit(unsigned(false), copies(1));
    restart();

    assertThat(remote(token).users().me().usage().queued()).isEqualTo(1);
    stop();
    try (Stream<Path> files = Files.walk(serverFolder.path())) {
      assertThat(files.filter(Files::isRegularFile))
          .allSatisfy(
              file ->
                  assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain(token));
    }
    start();
    assertRefused(Kind.REFUSED, "exists", () -> addUser("Ana"));
    assertRefused(Kind.INVALID, "cannot name a user", () -> addUser("../ana"));
    String second =
        administration.change("ana", new UserChange(null, null, null, null, true)).token();
    assertRefused(
        Kind.UNAUTHORIZED, "does not know this token", () -> remote(token).commands().status());

    // Another process edits the file, as 'sga user' does when it finds no server.
    UserAdministration.offline(serverFolder).revoke("ana");
    assertRefused(
        Kind.UNAUTHORIZED,
        "does not know this token",
        () -> remote(second).commands().commands(EVERYTHING));
    assertThat(remote(addUser("ana")).commands().status().open()).isEqualTo(1);
  }

  @Test
  void evenAGrantedFolderIsNeitherAProjectNorAPlaceToFetchInto() throws Exception {
    String token = addUser("ana");
    CommandService ana = direct(token);
    administration.change("ana", new UserChange(null, List.of("" + project), null, null, false));

    assertRefused(
        Kind.FORBIDDEN, "Upload the project", () -> ana.submit(unsigned(false), copies(1)));
    CommandService sending = remote(token).commands();
    assertRefused(
        Kind.FORBIDDEN,
        "a file or variable of the server",
        () ->
            sending.submit(
                unsigned(false).withParameters(Map.of("sga_secret_X", "env:HOME")), copies(1)));
    String id = sending.submit(unsigned(false), copies(1)).ids().get(0);
    first.end(0, 0, writes("planted", ""));
    done(id);
    assertRefused(
        Kind.FORBIDDEN,
        "Download the changes",
        () -> ana.fetch(new FetchRequest(named(id), "" + project, false)));
    assertThat(project.resolve("planted")).doesNotExist();
    assertRefused(
        Kind.INVALID,
        "overlaps the server's own folder",
        () ->
            administration.change(
                "ana", new UserChange(null, List.of("" + folder), null, null, false)));
  }

  @Test
  void aGrantedMountIsReadAsATreeAndNeverByItsPath() throws Exception {
    Path granted = Files.createDirectory(folder.resolve("granted"));
    Files.writeString(granted.resolve("genome"), "ACGT");
    Path link = Files.createSymbolicLink(granted.resolve("link"), project);
    administration.add(
        new NewUser("ana", new UserChange(null, List.of("" + granted), null, null, false)));
    UserFile users = new UserFile(serverFolder);
    SgaRegistry sgas = new SgaRegistry(List.of(first));
    FileStore store = first.store().orElseThrow();

    try (ServerState state = ServerState.open(folder.resolve("other.db"), Clock.systemUTC());
        Uploads uploads = new Uploads(serverFolder, state, users, sgas, shared::contains)) {
      Sender ana =
          new Rights(users, uploads, new GrantedTrees(users::grants), sgas, shared::contains)
              .of(Submission.of("/far", "", "make", Map.of(), false).withSender("ana", "ana"));

      String tree = ana.sentTree("" + granted, store).orElseThrow();
      assertThat(store.trees().open(tree, TreePath.of("genome"))).hasContent("ACGT");
      assertThat(store.trees().find(tree, TreePath.of("link/f"))).isEmpty();
      for (Path other : List.of(project, link, granted.resolve("../work"), link.resolve("none"))) {
        assertThatThrownBy(() -> ana.sentTree("" + other, store))
            .hasMessageContaining("not in a folder that you have been granted");
      }
      assertThatThrownBy(() -> ana.open("" + granted)).hasMessageContaining("server's owner");
    }
  }

  @Test
  void aSweepThatTheOwnerBeganForAUserLendsThemNoRights() throws Exception {
    CommandService user = direct(addUser("user"));
    String sweep = service.submit(submission(true), copies(1)).sweep();

    assertThat(user.status().open()).isEqualTo(1);
    assertRefused(Kind.FORBIDDEN, "Only whoever submitted", () -> user.extend(sweep, copies(1)));
  }

  @Test
  void anSgaThatCannotKeepUsersApartTakesOnlyTheOwnersCommands() throws Exception {
    CommandService ana = remote(addUser("ana")).commands();
    first.room = 0;

    assertRefused(Kind.REFUSED, "--share second", () -> ana.submit(unsigned(false), copies(1)));
    assertThat(info(submitOne()).sga()).isEqualTo("second");

    shared = Set.of("first", "second");
    String id = ana.submit(unsigned(false), copies(1)).ids().get(0);
    second.end(1, 0, copy -> Files.copy(copy.resolve("f"), copy.resolve("copy")));
    waitFor(ana, named(id));
    assertThat(project.resolve("copy")).hasContent("submitted");
  }

  @Test
  void limitsReachOnlyTheirUsersCommands() throws Exception {
    String token = addUser("ana");
    CommandService own = direct(token);
    limit("ana", new Limits(null, null, null, 100_000L, null));
    User ana = remote(token).users().me().user();
    AtomicLong stored = new AtomicLong(100_001);
    LimitedWork work =
        new LimitedWork(
            name -> own, name -> stored.get(), new AuditLog(serverFolder, Clock.systemUTC()));
    String others = submitOne();
    assertThat(work.lackOfRoom(ana)).isEmpty();
    String id = remote(token).commands().submit(unsigned(false), copies(1)).ids().get(0);

    assertThat(work.lackOfRoom(ana).orElseThrow()).contains("sga fetch", "--max-stored");
    stored.decrementAndGet();
    assertThat(work.lackOfRoom(ana)).isEmpty();

    work.cancelRunning("ana", "it cost too much");
    assertThat(done(id).cancelled()).isTrue();
    work.cancelRunning("ana", "it cost too much");
    assertThat(first.cancelled).containsExactly(id);
    assertThat(info(others).done()).isFalse();
    assertThat(administration.audit(100).entries())
        .filteredOn(entry -> entry.action().equals("cancel"))
        .extracting(entry -> entry.detail())
        .containsOnlyOnce(id + ", since it cost too much");
  }

  @Test
  void logsAndUnfetchedResultsCountAsStored() throws Exception {
    Connection ana = remote(addUser("ana"));
    limit("ana", new Limits(null, null, null, 100_000L, null));
    String id = ana.commands().submit(unsigned(false), copies(1)).ids().get(0);
    first.end(0, 0, copy -> Files.write(copy.resolve("large"), new byte[200_000]));
    done(id);

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> ana.users().me().usage().storedBytes() > 200_000);
    assertRefused(
        Kind.REFUSED,
        "fetch your results",
        () -> ana.commands().submit(unsigned(false), copies(1)));

    ana.commands().fetch(new FetchRequest(named(id), null, false));
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> ana.users().me().usage().storedBytes() < 100_000);
  }

  @Test
  void limitsRefuseWithTheirNameAndWhatIsLeftIsShown() throws Exception {
    CommandService ana = remote(addUser("ana")).commands();
    limit("ana", new Limits(null, null, 3L, 100_000L, null));
    String sweep = ana.submit(unsigned(true), copies(2)).sweep();

    assertThat(ana.status().notes())
        .anyMatch(line -> line.startsWith("You may queue 1 more command, and store 9"));
    assertRefused(
        Kind.REFUSED, "2 more would pass the limit of 3", () -> ana.extend(sweep, copies(2)));
    byte[] large = new byte[200_000];
    new Random(1).nextBytes(large);
    Files.write(project.resolve("large"), large);
    assertRefused(Kind.REFUSED, "--max-stored", () -> ana.submit(unsigned(false), copies(1)));
    assertThat(remote(addUser("bo")).commands().submit(unsigned(true), copies(5)).ids()).hasSize(5);

    limit("ana", new Limits(5.0, null, null, null, null));
    assertRefused(
        Kind.REFUSED, "cannot keep to a budget", () -> ana.submit(unsigned(false), copies(1)));
  }
}
