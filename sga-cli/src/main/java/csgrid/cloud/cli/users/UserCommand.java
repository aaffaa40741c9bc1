package csgrid.cloud.cli.users;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.client.FolderOption;
import csgrid.cloud.cli.common.Display;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.server.accounts.Account;
import csgrid.cloud.server.accounts.AuditEntry;
import csgrid.cloud.server.accounts.Limits;
import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.SavedUser;
import csgrid.cloud.server.accounts.User;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.client.Connections;
import csgrid.cloud.server.users.UserAdministration;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "user",
    description = "Add, list, change or revoke a server's users.",
    synopsisSubcommandLabel = "ACTION",
    subcommands = {
      UserCommand.Add.class,
      UserCommand.ListAll.class,
      UserCommand.Change.class,
      UserCommand.Revoke.class,
      UserCommand.Audit.class
    },
    footer = {
      "",
      "These are for the server's owner, also while it is stopped, and for its",
      "administrators. A change takes effect at once.",
      "",
      "Examples:",
      "  sga user add NAME --monthly-budget 200",
      "  sga user set NAME --folder /data/genomes",
      "  sga user list",
      "",
      "Exits with 0, or 125 if it is refused."
    })
public final class UserCommand {
  /** What every action shares. */
  abstract static class Action implements Callable<Integer> {
    @Mixin FolderOption dir = new FolderOption();
    @Mixin JsonOption json = new JsonOption();

    @Override
    public Integer call() throws IOException, InterruptedException, Failure, ServiceException {
      Connections connections = dir.connections();
      Optional<Connection> server = connections.find();
      if (server.isEmpty() && connections.hasToken()) {
        throw connections.folder().noServer();
      }
      run(
          server.isPresent()
              ? server.get().users()
              : UserAdministration.offline(connections.folder()));
      return 0;
    }

    abstract void run(UserService users) throws Failure, ServiceException;

    /** A token stands alone on the standard output, so that a script can take it. */
    void print(SavedUser saved, String done) {
      String token = saved.token();
      if (token != null && !json.wanted) {
        Display.print(
            List.of(
                "%s. Give them this token for 'sga login %s'. It is shown only once:"
                    .formatted(done, requireNonNullElse(saved.url(), "URL"))),
            System.err);
      }
      json.print(
          UserText.json(saved.user()).put("token", token),
          List.of(requireNonNullElse(token, done)));
    }
  }

  @CommandLine.Command(
      name = "add",
      description = "Add a user, and print their token once.",
      sortOptions = false)
  static final class Add extends Action {
    @Parameters(paramLabel = "NAME", description = "Their name in listings and reports.")
    String name = "";

    @Mixin UserOptions options = new UserOptions();

    @Override
    void run(UserService users) throws Failure, ServiceException {
      UserChange settings =
          new UserChange(
              options.admin,
              options.foldersAfter(List.of()),
              options.urlsAfter(List.of()),
              options.limitsAfter(Limits.USUAL),
              false);
      print(users.add(new NewUser(name, settings)), "Added " + name);
    }
  }

  @CommandLine.Command(
      name = "list",
      description = "List the users, with their limits and what they have used.")
  static final class ListAll extends Action {
    @Override
    void run(UserService users) throws ServiceException {
      List<Account> accounts = users.list().users();
      ObjectNode answer = JsonOption.document();
      ArrayNode list = answer.putArray("users");
      accounts.forEach(account -> list.add(UserText.json(account).<ObjectNode>without("version")));
      json.print(answer, UserText.table(accounts));
    }
  }

  @CommandLine.Command(
      name = "set",
      description = "Change a user. What is not named stays as it is.",
      sortOptions = false)
  static final class Change extends Action {
    @Parameters(paramLabel = "NAME", description = "The user.")
    String name = "";

    @Mixin UserOptions options = new UserOptions();

    @Option(names = "--no-admin", description = "Make them an ordinary user.")
    boolean noAdmin;

    @Option(
        names = "--no-folder",
        paramLabel = "DIR",
        description = "Take a folder back. May be repeated.")
    List<Path> noFolders = new ArrayList<>();

    @Option(
        names = "--no-url",
        paramLabel = "URL",
        description = "Take a URL back. May be repeated.")
    List<String> noUrls = new ArrayList<>();

    @Option(names = "--new-token", description = "Replace their token, and print the new one once.")
    boolean newToken;

    @Override
    void run(UserService users) throws Failure, ServiceException {
      if (options.admin && noAdmin) {
        throw new Failure("Give either --admin or --no-admin");
      }
      User user =
          users.list().users().stream()
              .map(Account::user)
              .filter(each -> each.name().equals(name))
              .findAny()
              .orElseThrow(
                  () -> new Failure("There is no user '" + name + "'. 'sga user list' names them"));
      UserChange change =
          new UserChange(
              options.admin || (user.admin() && !noAdmin),
              options.foldersAfter(
                  without(user.folders(), noFolders.stream().map(UserOptions::whole).toList())),
              options.urlsAfter(without(user.urls(), noUrls)),
              options.limitsAfter(user.limits()),
              newToken);
      print(users.change(name, change), "Changed " + name);
    }

    /** A mistyped grant must not seem to have been taken back. */
    private List<String> without(List<String> granted, List<String> taken) throws Failure {
      for (String one : taken) {
        if (!granted.contains(one)) {
          throw new Failure(
              "%s has not been granted %s. They have %s".formatted(name, one, granted));
        }
      }
      return granted.stream().filter(one -> !taken.contains(one)).toList();
    }
  }

  @CommandLine.Command(
      name = "revoke",
      description = "Withdraw a user's token. Their open commands carry on.")
  static final class Revoke extends Action {
    @Parameters(paramLabel = "NAME", description = "The user.")
    String name = "";

    @Override
    void run(UserService users) throws ServiceException {
      print(
          users.revoke(name),
          "Revoked the token of " + name + ". Any open commands of theirs carry on");
    }
  }

  @CommandLine.Command(name = "audit", description = "Show who did what, and what was refused.")
  static final class Audit extends Action {
    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "How many of the latest entries. The default is 100.")
    int limit = 100;

    @Override
    void run(UserService users) throws ServiceException {
      List<AuditEntry> entries = users.audit(limit).entries();
      json.print(JsonOption.document().putPOJO("entries", entries), UserText.record(entries));
    }
  }
}
