package csgrid.cloud.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.files.LogPiece;
import csgrid.cloud.server.api.files.LogRequest;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogReaderTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @Test
  void joinsACharacterThatTwoPiecesShare() throws Exception {
    LogReader reader = reader(true);
    byte[] bytes = "aç".getBytes(UTF_8);

    reader.print(piece(1, false, Arrays.copyOf(bytes, 2)));
    reader.print(piece(1, false, Arrays.copyOfRange(bytes, 2, 3)));

    List<String> texts = new ArrayList<>();
    for (String line : printed.toString(UTF_8).lines().toList()) {
      texts.add(ApiJson.MAPPER.readTree(line).path("text").asText());
    }
    assertThat(texts).containsExactly("a", "ç");
  }

  @Test
  void dropsThePieceThatWasReadAtAnEarlierAttemptsOffset() {
    LogReader reader = reader(false);

    reader.print(piece(1, false, "one\n".getBytes(UTF_8)));
    reader.print(piece(2, true, new byte[0]));
    assertThat(reader.isComplete()).isFalse();
    reader.print(piece(2, true, "2\n".getBytes(UTF_8)));
    reader.print(piece(2, true, new byte[0]));

    assertThat(printed.toString(UTF_8)).isEqualTo("one\n2\n");
    assertThat(reader.isComplete()).isTrue();
  }

  private LogReader reader(boolean asJson) {
    return new LogReader(
        "id", 0, LogRequest.Output.STDOUT, new PrintStream(printed, true, UTF_8), asJson);
  }

  private static LogPiece piece(int attempt, boolean done, byte[] bytes) {
    return new LogPiece("id", attempt, done, bytes, -1);
  }
}
