package csgrid.cloud.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlumbingTest {
  @TempDir Path dir;

  @Test
  void aFolderThatSomeoneElseMadeBecomesPrivate() throws IOException {
    Files.setAttribute(dir, "unix:mode", 0755);

    assertThat(modeOf(PrivateFiles.folder(dir))).isEqualTo("rwx------");
    assertThat(modeOf(DurableFiles.folder(dir.resolve("a/b")).getParent())).isEqualTo("rwx------");
  }

  @Test
  void aDurableWriteIsPrivateAndLeavesNothingElse() throws IOException {
    Path file = Files.writeString(dir.resolve("f"), "old");

    DurableFiles.write(file, "new".getBytes(UTF_8));

    assertThat(file).hasContent("new");
    assertThat(modeOf(file)).isEqualTo("rw-------");
    assertThat(FileTrees.list(dir)).containsExactly(file);
  }

  @Test
  void aShellReadsQuotedWordsBack() throws Exception {
    List<String> words =
        List.of("", "plain", "a b", "it's", "$(x)`y`", "*", "~", "a=b", "\n", "\\");

    assertThat(shell("printf '%s|' " + Shell.join(words))).isEqualTo(String.join("|", words) + "|");
  }

  @Test
  void deletesBeyondTheLongestPathAndFollowsNoLink() throws Exception {
    shell(
        "mkdir kept; touch kept/f; mkdir -p top/"
            + "folder/".repeat(800)
            + "; ln -s ../kept top/l");

    FileTrees.delete(dir.resolve("top"));

    assertThat(dir.resolve("top")).doesNotExist();
    assertThat(dir.resolve("kept/f")).exists();
  }

  private String shell(String line) throws Exception {
    Process shell = new ProcessBuilder("sh", "-ec", line).directory(dir.toFile()).start();
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).isZero();
    return output;
  }

  private static String modeOf(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
