package csgrid.cloud.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.server.api.CommandService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Locale;

/** Prints one stream of a command, a piece at a time. */
final class LogReader {
  private final String id;
  private final int chosenAttempt;
  private final LogRequest.Output stream;
  private final PrintStream out;
  private final boolean asJson;
  private final CharsetDecoder decoder =
      UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);

  /** The start of a character whose end is in the next piece. */
  private ByteBuffer unfinished = ByteBuffer.allocate(0);

  private long offset;
  private int attempt;
  private boolean complete;

  /** Reads the latest attempt if the chosen one is 0. */
  LogReader(
      String id, int chosenAttempt, LogRequest.Output stream, PrintStream out, boolean asJson) {
    this.chosenAttempt = chosenAttempt;
    this.id = id;
    this.stream = stream;
    this.out = out;
    this.asJson = asJson;
  }

  /** Whether there may be more to print at once. */
  boolean printNext(CommandService server) throws ServiceException {
    if (complete) {
      return false;
    }
    return print(server.log(new LogRequest(id, chosenAttempt, stream, offset)));
  }

  boolean print(LogPiece answer) {
    int before = attempt;
    attempt = answer.attempt();
    if (attempt != before && offset > 0) {
      System.err.println(
          "sga: attempt " + attempt + " has begun, so " + streamName() + " starts again");
      offset = 0;
      unfinished = ByteBuffer.allocate(0);
      return true;
    }
    byte[] piece = answer.bytes();
    offset += piece.length;
    complete = piece.length == 0 && answer.done();
    if (asJson) {
      printJson(answer.id(), decode(piece));
    } else {
      out.write(piece, 0, piece.length);
      out.flush();
    }
    return piece.length > 0;
  }

  boolean isComplete() {
    return complete;
  }

  private void printJson(String fullId, String text) {
    if (!text.isEmpty()) {
      ObjectNode line = JsonOption.document().put("id", fullId).put("attempt", attempt);
      JsonOption.print(line.put("stream", streamName()).put("text", text), out);
    }
  }

  private String streamName() {
    return stream.name().toLowerCase(Locale.ROOT);
  }

  private String decode(byte[] piece) {
    unfinished =
        ByteBuffer.allocate(unfinished.remaining() + piece.length)
            .put(unfinished)
            .put(piece)
            .flip();
    CharBuffer text = CharBuffer.allocate(unfinished.remaining());
    decoder.decode(unfinished, text, complete);
    return text.flip().toString();
  }
}
