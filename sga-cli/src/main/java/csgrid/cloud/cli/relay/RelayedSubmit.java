package csgrid.cloud.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.cli.client.SubmitCommand;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.Parsing;
import csgrid.cloud.cli.common.Terminal;
import csgrid.cloud.client.Request;
import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.client.Connection;
import csgrid.cloud.server.client.ServerAddress;
import csgrid.cloud.server.client.ServerFolder;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/**
 * One client's {@code sga submit}, run in the server by the same code. It is taken only if the
 * outcome cannot differ, and it is left to the client if there is any mistake in it, so that the
 * client's own words explain that.
 */
final class RelayedSubmit {
  private static final Logger LOG = LoggerFactory.getLogger(RelayedSubmit.class);

  /** Those that read no file, variable or standard input of the client's process. */
  private static final Set<String> PORTABLE_OPTIONS =
      Set.of(
          """
          --project --dir --wait --json --webhook --input --output --temp --exclude --after --reuse
          --name --user --program --copies --sweep --cores --memory-mb --disk-gb --gpus --resource
          --retries --max-memory-mb --tags --pool --no-spot --priority --interactive --nodes
          --min-nodes --max-nodes --time-limit --network --checkpoint --checkpoint-interval --image
          """
              .split("\\s+"));

  /** A larger sweep gains nothing that shows, and its client has memory of its own. */
  private static final int MOST_COMMANDS = 5_000;

  private final CommandLine parser = Parsing.withRules(SubmitCommand.parser());
  private final SubmitCommand command = parser.getCommand();
  private final ServerFolder folder;
  private final CommandService service;

  RelayedSubmit(ServerFolder folder, CommandService service) {
    this.folder = folder;
    this.service = service;
  }

  /** Never interrupt it, since it runs the service's own code. Close the channel instead. */
  void serve(SocketChannel client) {
    try (client) {
      Invocation invocation =
          Invocation.read(
              new DataInputStream(new BufferedInputStream(Channels.newInputStream(client))));
      ServerAddress address = folder.address().orElse(null);
      if (address == null || !isPortable(invocation)) {
        return;
      }
      Request request =
          command.options().request(Path.of(invocation.workingFolder()), invocation.umask());
      if (request.commands().size() <= MOST_COMMANDS) {
        take(request, Connection.inside(address, service), invocation.live(), client);
      }
    } catch (IOException | Failure | RuntimeException e) {
      // The message might repeat a word that is a secret.
      LOG.debug("A submission is left to its client, or that has gone: {}", e.getClass());
    }
  }

  private boolean isPortable(Invocation invocation) {
    ParseResult parsed = parser.parseArgs(invocation.words().toArray(String[]::new));
    OptionSpec dir = parsed.matchedOption("--dir");
    return parsed.matchedOptions().stream()
            .allMatch(option -> PORTABLE_OPTIONS.contains(option.longestName()))
        && (dir == null ? List.of("") : dir.originalStringValues())
            .equals(List.of(invocation.dir()))
        // A relative path would be taken from the server's working folder.
        && Parameters.imagePath(parsed.matchedOptionValue("--image", ""))
            .orElse("/")
            .startsWith("/")
        && parsed.matchedOptionValue("--copies", 1) <= MOST_COMMANDS;
  }

  private void take(Request request, Connection server, boolean live, SocketChannel client)
      throws IOException {
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(client)));
    out.write(Frame.TAKEN);
    out.flush();
    Terminal terminal =
        new Terminal(
            new PrintStream(new Frames(Frame.STDOUT, out), false, UTF_8),
            new PrintStream(new Frames(Frame.STDERR, out), false, UTF_8),
            live,
            new Frames(Frame.LAST_LINE, out)::send);
    int exitCode;
    try {
      exitCode = command.send(request, server, terminal);
    } catch (IOException | InterruptedException | ServiceException | RuntimeException e) {
      terminal.err().println(Failure.line(e));
      exitCode = Failure.EXIT_CODE;
    }
    new Frames(Frame.EXIT, out).send(Integer.toString(exitCode));
  }

  /** Sends each write as a frame of one kind. It fails unchecked, which a PrintStream lets by. */
  private static final class Frames extends OutputStream {
    private final int kind;
    private final DataOutputStream out;

    Frames(int kind, DataOutputStream out) {
      this.kind = kind;
      this.out = out;
    }

    void send(String text) {
      byte[] bytes = text.getBytes(UTF_8);
      write(bytes, 0, bytes.length);
    }

    /** Nothing is held back, but an empty frame finds out whether the client is still there. */
    @Override
    public void flush() {
      send("");
    }

    @Override
    public void write(int one) {
      write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
      try {
        Frame.write(kind, Arrays.copyOfRange(bytes, start, start + length), out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
