package csgrid.cloud.server.remote;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandInfo;
import csgrid.cloud.server.api.CommandPage;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.ForwardingService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.status.DrainState;
import csgrid.cloud.server.api.status.ReportAnswer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A server that cannot see this disk, made to look like one that can. A submission sends its files
 * first. A call that waits, and a fetch, write the results that the server holds for this user.
 */
public final class RemoteService extends ForwardingService {
  private final CommandService server;
  private final FileCalls files;
  private final OwnSubmissions own;
  private final UploadSender sender;
  private final ResultFetcher fetcher;
  private volatile boolean waiting;

  /**
   * Wraps the calls of the server at {@code url}.
   *
   * @param cache where it may remember what it has sent
   * @param state where it keeps the files that commands delete
   */
  public RemoteService(
      CommandService server,
      FileCalls files,
      UserService users,
      String url,
      Path cache,
      Path state) {
    super(server);
    this.server = server;
    this.files = files;
    own = new OwnSubmissions(users, files);
    sender = new UploadSender(server, files, own, url, cache.resolve("sent"));
    fetcher = new ResultFetcher(server, files, own, state);
  }

  @Override
  public Accepted submit(Submission submission, List<CommandSpec> commands)
      throws ServiceException {
    User me = own.user();
    if (!me.admin() && !submission.user().isEmpty() && !submission.user().equals(me.name())) {
      // The server will say why not, and nothing need be sent for that.
      return server.submit(submission, commands);
    }
    Submission sent = submission.withUpload(UUID.randomUUID().toString());
    List<String> warnings =
        sender.send(sent, commands.stream().map(CommandSpec::parameters).toList());
    return withWarnings(server.submit(sent, commands), warnings);
  }

  @Override
  public Accepted extend(String sweep, List<CommandSpec> commands) throws ServiceException {
    List<Map<String, String>> parameters = commands.stream().map(CommandSpec::parameters).toList();
    List<String> warnings = List.of();
    if (parameters.stream().anyMatch(each -> !Parameters.localPaths(each).isEmpty())) {
      warnings = sender.add(files.submission(sweep), parameters);
    }
    return withWarnings(server.extend(sweep, commands), warnings);
  }

  @Override
  public CommandPage commands(CommandQuery query) throws ServiceException {
    CommandPage page = server.commands(query);
    // Some may have ended since the last wait, and whoever waits expects their files to be here.
    if (waiting
        && page.commands().stream().anyMatch(CommandInfo::owed)
        && fetcher.collect(query.selection()).any()) {
      return server.commands(
          new CommandQuery(
              query.selection(), query.order(), query.after(), page.commands().size()));
    }
    return page;
  }

  @Override
  public Tally tally(TallyRequest request) throws ServiceException {
    Tally tally = server.tally(request);
    if (request.waitMillis() > 0) {
      waiting = true;
      // A clash makes a command unfetched, which changes the counts.
      while (fetcher.collect(request.selection()).clashed()) {
        tally = server.tally(new TallyRequest(request.selection(), 0, 0));
      }
    }
    return tally;
  }

  @Override
  public Affected cancel(Selection selection) throws ServiceException {
    return server.cancel(selection);
  }

  /** Like a local retry, it runs on the project as it is now, with earlier results in it. */
  @Override
  public Affected retry(Selection selection) throws ServiceException {
    if (selection.equals(Selection.ALL)) {
      return server.retry(selection);
    }
    fetcher.collect(selection);
    return new RemoteRetry(server, own, sender).run(selection);
  }

  @Override
  public Affected fetch(FetchRequest request) throws ServiceException {
    return request.selection().equals(Selection.ALL)
        ? server.fetch(request)
        : new RemoteFetch(server, own, fetcher, request).run();
  }

  @Override
  public DrainState drain(boolean draining) throws ServiceException {
    return server.drain(draining);
  }

  @Override
  public ReportAnswer report(Map<String, String> query) throws ServiceException {
    return server.report(query);
  }

  private static Accepted withWarnings(Accepted accepted, List<String> earlier) {
    List<String> all = Stream.concat(earlier.stream(), accepted.warnings().stream()).toList();
    return new Accepted(accepted.sweep(), accepted.ids(), all, accepted.refusal(), accepted.plan());
  }
}
