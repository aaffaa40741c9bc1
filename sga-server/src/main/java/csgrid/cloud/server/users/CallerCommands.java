package csgrid.cloud.server.users;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.Affected;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.FetchRequest;
import csgrid.cloud.server.api.ForwardingService;
import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.status.DrainState;
import csgrid.cloud.server.api.status.ReportAnswer;
import csgrid.cloud.server.api.status.ServerStatus;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.server.service.LocalService;
import csgrid.cloud.settings.Secret;
import csgrid.cloud.text.Printable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The service as one caller may use it: their own commands, within their limits, on the record. */
final class CallerCommands extends ForwardingService {
  private static final int IDS_IN_RECORD = 5;

  private final Caller caller;
  private final LocalService service;
  private final Users users;
  private final QueueLimit queue;
  private final AuditLog audit;

  /** {@code service} already shows only what the caller may see. */
  CallerCommands(
      Caller caller, LocalService service, Users users, QueueLimit queue, AuditLog audit) {
    super(service);
    this.caller = caller;
    this.service = service;
    this.users = users;
    this.queue = queue;
    this.audit = audit;
  }

  @Override
  public Accepted submit(Submission submission, List<CommandSpec> commands)
      throws ServiceException {
    String user = submission.user().isEmpty() ? caller.name() : submission.user();
    Submission signed = submission.withSender(user, caller.sender());
    return audit.recording(
        caller,
        "submit",
        submission.program(),
        () -> {
          if (!user.equals(caller.name())) {
            caller.requireAdmin("use --user");
          }
          if (submission.upload() == null && !submission.project().isEmpty()) {
            requireOwner("name a project on the server", "Upload the project");
          }
          refuseSecretsOfTheServer(submission.parameters(), commands);
          int count = Math.max(commands.size(), submission.mode().size());
          return queue.admit(
              user, submission.mode().dryRun() ? 0 : count, () -> service.submit(signed, commands));
        },
        accepted ->
            "%s of %s, for %s in %s"
                .formatted(describe(accepted), submission.program(), user, submission.project()));
  }

  @Override
  public Accepted extend(String sweep, List<CommandSpec> commands) throws ServiceException {
    return audit.recording(
        caller,
        "extend",
        sweep,
        () -> {
          if (caller.owner()) {
            return service.extend(sweep, commands);
          }
          Submission submission = service.submission(sweep);
          // The new commands would get the rights and the files of whoever began it.
          if (!caller.name().equals(submission.sender())) {
            throw new ServiceException(
                Kind.FORBIDDEN, "Only whoever submitted " + sweep + " may add commands to it");
          }
          refuseSecretsOfTheServer(Map.of(), commands);
          int count = submission.mode().dryRun() ? 0 : commands.size();
          return queue.admit(submission.user(), count, () -> service.extend(sweep, commands));
        },
        CallerCommands::describe);
  }

  @Override
  public ServerStatus status() throws ServiceException {
    ServerStatus status = service.status();
    if (!caller.admin()) {
      status = status.withSgas(status.sgas().stream().map(CallerCommands::withoutOthers).toList());
    }
    return status.withNotes(ServiceCall.run(() -> users.notesFor(caller)));
  }

  @Override
  public Affected cancel(Selection selection) throws ServiceException {
    return audit.recording(
        caller, "cancel", "", () -> service.cancel(selection), CallerCommands::describe);
  }

  @Override
  public Affected retry(Selection selection) throws ServiceException {
    return audit.recording(
        caller,
        "retry",
        "",
        () -> {
          // An administrator may retry others' commands, and could raise any limit.
          if (caller.admin()) {
            return service.retry(selection);
          }
          Tally tally = service.tally(new TallyRequest(selection, 0, 0));
          return queue.admit(
              caller.name(), tally.ended() - tally.succeeded(), () -> service.retry(selection));
        },
        CallerCommands::describe);
  }

  @Override
  public Affected fetch(FetchRequest request) throws ServiceException {
    String into = request.into();
    return audit.recording(
        caller,
        "fetch",
        requireNonNullElse(into, ""),
        () -> {
          if (into != null) {
            requireOwner("fetch into a folder on the server", "Download the changes");
          }
          return service.fetch(request);
        },
        fetched -> describe(fetched) + (into == null ? "" : ", into " + into));
  }

  @Override
  public DrainState drain(boolean draining) throws ServiceException {
    return audit.recording(
        caller,
        draining ? "drain" : "undo drain",
        "",
        () -> {
          caller.requireAdmin("drain the server");
          return service.drain(draining);
        },
        state -> Printable.count(state.open(), "open command"));
  }

  @Override
  public ReportAnswer report(Map<String, String> query) throws ServiceException {
    Map<String, String> allowed = new HashMap<>(query);
    if (!caller.admin()) {
      String asked = allowed.put("user", caller.name());
      if (asked != null && !asked.equals(caller.name())) {
        caller.requireAdmin("see another user's costs");
      }
    }
    return service.report(allowed);
  }

  /** A granted folder is no exception, as its user could swap a link in after any check. */
  private void requireOwner(String action, String instead) throws ServiceException {
    if (!caller.owner()) {
      throw new ServiceException(
          Kind.FORBIDDEN,
          "Only the server's owner may %s. %s, as sga does".formatted(action, instead));
    }
  }

  private void refuseSecretsOfTheServer(Map<String, String> shared, List<CommandSpec> commands)
      throws ServiceException {
    Optional<String> key =
        Stream.concat(Stream.of(shared), commands.stream().map(CommandSpec::parameters))
            .flatMap(parameters -> parameters.entrySet().stream())
            .filter(
                each ->
                    Parameters.isSecret(each.getKey().strip())
                        && Secret.isReference(each.getValue().strip()))
            .map(Map.Entry::getKey)
            .findFirst();
    if (key.isPresent() && !caller.owner()) {
      throw new ServiceException(
          Kind.FORBIDDEN,
          key.get() + " names a file or variable of the server. Send the secret as value:BASE64");
    }
  }

  /** Its page and its bill tell of all users. */
  private static SgaInfo withoutOthers(SgaInfo sga) {
    return new SgaInfo(
        sga.name(),
        sga.daemon(),
        sga.registered(),
        null,
        null,
        null,
        sga.machines(),
        sga.problem());
  }

  private static String describe(Accepted accepted) {
    return accepted.sweep() == null
        ? describe(accepted.ids())
        : Printable.count(accepted.ids().size(), "command") + " in " + accepted.sweep();
  }

  static String describe(Affected affected) {
    return describe(
        affected.commands().stream()
            .filter(Affected.Entry::changed)
            .map(Affected.Entry::id)
            .toList());
  }

  private static String describe(List<String> ids) {
    if (ids.isEmpty()) {
      return "no command";
    }
    String named = ids.stream().limit(IDS_IN_RECORD).collect(Collectors.joining(", "));
    return ids.size() <= IDS_IN_RECORD
        ? named
        : named + " and " + (ids.size() - IDS_IN_RECORD) + " more";
  }
}
