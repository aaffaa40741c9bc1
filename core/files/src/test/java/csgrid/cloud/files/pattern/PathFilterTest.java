package csgrid.cloud.files.pattern;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class PathFilterTest {
  private static final List<String> FILES =
      List.of(
          "a.log",
          "keep.log",
          "top",
          "#x",
          "sp ace",
          "café",
          "build/o",
          "d/top",
          "d/build",
          "d/a.log",
          "d/e/f.tmp",
          "d/e/g");

  @TempDir Path project;

  @BeforeEach
  void fill() throws IOException {
    for (String file : FILES) {
      Files.createDirectories(project.resolve(file).getParent());
      Files.createFile(project.resolve(file));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "*.log\n!keep.log",
        "/top",
        "build/",
        "d/**/*.tmp",
        "#x",
        "\\#x",
        "top  \nsp ace",
        "d\n!d/top",
        "/*\n!/d",
        "d/*\n!d/e",
        "[a-c]*",
        "**/e",
        "[",
        "!\n/"
      })
  void patternsMeanWhatTheyDoToGit(String patterns) throws Exception {
    Files.writeString(project.resolve(".sgaignore"), patterns);
    Files.writeString(project.resolve("d/.sgaignore"), "!a.log\n/e/g");
    Process git =
        new ProcessBuilder(
                "sh", "-c", "git init -q && git ls-files -oz --exclude-per-directory=.sgaignore")
            .directory(project.toFile())
            .start();
    List<String> listed =
        List.of(new String(git.getInputStream().readAllBytes(), UTF_8).split("\0"));

    assertThat(git.waitFor()).isZero();
    assertThat(taken(List.of(), List.of()))
        .isEqualTo(FILES.stream().filter(listed::contains).toList());
  }

  @Test
  void aFileFromAWindowsEditorWorks() throws IOException {
    for (byte[] saved :
        List.of("\uFEFFcafé\r\nd\r\n".getBytes(UTF_8), "café\r\nd\r\n".getBytes(UTF_16))) {
      Files.write(project.resolve(".sgaignore"), saved);

      assertThat(taken(List.of(), List.of())).contains("top").doesNotContain("café", "d/top");
    }
  }

  @Test
  void patternsAreReadThroughALinkOnlyInsideTheProject(@TempDir Path outside) throws IOException {
    Files.writeString(project.resolve(".gitignore"), "d");
    Files.createSymbolicLink(project.resolve(".sgaignore"), Path.of(".gitignore"));
    assertThat(taken(List.of(), List.of())).contains("top").doesNotContain("d/top");

    Files.delete(project.resolve(".sgaignore"));
    Files.createSymbolicLink(
        project.resolve(".sgaignore"), Files.writeString(outside.resolve("patterns"), "d"));
    assertThatThrownBy(() -> taken(List.of(), List.of()))
        .hasMessageContaining("leads out of the project");
  }

  @Test
  void aNamedInputOutranksAnOptionWhichOutranksTheFile() throws IOException {
    Files.writeString(project.resolve(".sgaignore"), "*.log\nd");

    assertThat(taken(List.of("d", "build/o"), List.of("build", "!a.log", "*.tmp")))
        .containsExactly("build/o", "d/top", "d/a.log", "d/e/g");
  }

  @Test
  void anInputThatCannotBeTakenIsRefusedByName() throws IOException {
    Files.createSymbolicLink(project.resolve("link"), Path.of("d"));

    assertThatThrownBy(() -> taken(List.of("d/none"), List.of()))
        .hasMessageContaining("'d/none' does not exist");
    assertThatThrownBy(() -> taken(List.of("link/top"), List.of()))
        .hasMessageContaining("behind the link 'link'");
  }

  private List<String> taken(List<String> inputs, List<String> excludes) throws IOException {
    PathFilter selection =
        PathFilter.of(
            project,
            inputs.stream().map(TreePath::parse).toList(),
            GitPatterns.of(project, excludes));
    List<String> taken = new ArrayList<>();
    for (String file : FILES) {
      boolean takes = selection.takes(TreePath.parse(file), false);
      for (TreePath folder : TreePath.parse(file).ancestors()) {
        takes &= selection.takes(folder, true);
      }
      if (takes) {
        taken.add(file);
      }
    }
    return taken;
  }
}
