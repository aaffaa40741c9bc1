package csgrid.cloud.files;

import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileNamesTest {
  @TempDir Path dir;

  @Test
  void anyBytesSurviveAsTextAndAsAFileName() throws IOException {
    Random random = new Random(1);
    byte[] alphabet = {
      'a',
      '%',
      ' ',
      (byte) 0xC3,
      (byte) 0xA9,
      (byte) 0xED,
      (byte) 0xB2,
      (byte) 0x80,
      (byte) 0xF0,
      (byte) 0x9F,
      (byte) 0xFF
    };
    for (int i = 0; i < 500; i++) {
      byte[] bytes = new byte[1 + random.nextInt(6)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = alphabet[random.nextInt(alphabet.length)];
      }
      String name = TreePath.parse(FileNames.fromBytes(bytes)).toString();
      Path file = Files.createFile(dir.resolve(FileNames.toPath(name)));

      assertThat(FileNames.toBytes(name)).isEqualTo(bytes);
      assertThat(FileNames.textOf(FileTrees.list(dir).get(0).getFileName())).isEqualTo(name);
      assertThat(Json.MAPPER.readValue(Json.MAPPER.writeValueAsBytes(name), String.class))
          .isEqualTo(name);
      Files.delete(file);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "dir/", "/tmp/", "../é/", "/caf\uDCE9/x", "./a/../b", "tmp/é"})
  void aLinkKeepsItsTarget(String target) throws IOException {
    Path link = Files.createSymbolicLink(dir.resolve("link"), FileNames.toPath(target));

    assertThat(FileNames.textOf(Files.readSymbolicLink(link))).isEqualTo(target);
  }

  @Test
  void aPrintableNameCannotSteerATerminal() {
    assertThat(FileNames.printable("é\u001b[2J\u202e\uDCE9\n"))
        .isEqualTo("é\\x1b[2J<U+202E>\\xe9\\x0a");
  }
}
