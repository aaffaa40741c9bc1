package csgrid.cloud.cli.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.server.api.CommandSpec;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class SweepTest {
  @TempDir Path folder;

  @Test
  void makesEveryCombinationAndKeepsValuesAsText() throws Exception {
    List<CommandSpec> commands =
        expand("--sweep a=007,1e3 --sweep b=,{a}$1\\ --copies 2", "p", "{a}/{b}/{copy}");

    assertThat(commands)
        .extracting(command -> command.command().get(1))
        .containsExactly(
            "007//1",
            "007//2",
            "007/{a}$1\\/1",
            "007/{a}$1\\/2",
            "1e3//1",
            "1e3//2",
            "1e3/{a}$1\\/1",
            "1e3/{a}$1\\/2");
    assertThat(commands.get(0).values().toString()).isEqualTo("{a=007, b=, copy=1}");
  }

  @Test
  void leavesOtherBracesAlone() throws Exception {
    List<CommandSpec> commands = expand("--sweep n=1", "awk", "{print}", "{}", "${n}", "{copy}");

    assertThat(commands.get(0).command()).containsExactly("awk", "{print}", "{}", "${n}", "{copy}");
  }

  @Test
  void aScriptsOwnVariablesMayDifferFromTheSweepsOnlyInCase() throws Exception {
    assertThat(expand("--sweep home=a --sweep N=1", "sh", "-c", "n=2; ls $HOME $n")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sh -c", "/bin/bash -ec", "nice ksh -o pipefail -c --"})
  void keepsAValueOutOfAShellsScriptUnlessItIsPlain(String shell) throws Exception {
    String[] asCode = (shell + " echo>{v}").split(" ", -1);
    String[] asArgument = (shell + " echo sh {v}").split(" ", -1);

    assertThatThrownBy(() -> expand("--sweep v=ok,$(id)", asCode))
        .hasMessageContainingAll("$(id)", "\"$v\"");
    assertThat(expand("--sweep v=0.5", asCode).get(0).command()).last().isEqualTo("echo>0.5");
    assertThat(expand("--sweep v=$(id)", asArgument).get(0).command()).last().isEqualTo("$(id)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsValuesFromAFileAsAnEditorSavedIt(Charset charset) throws Exception {
    Path file = Files.writeString(folder.resolve("values"), "\uFEFFa,b\r\n\r\n ação \r\n", charset);

    assertThat(expand("--sweep-file v=" + file, "p"))
        .extracting(command -> command.values().get("v"))
        .containsExactly("a,b", " ação ");
  }

  private static List<CommandSpec> expand(String options, String... words) throws Exception {
    SweepOptions parsed = CommandLine.populateCommand(new SweepOptions(), options.split(" ", -1));
    return new Sweep(new CommandSpec(List.of(words), Map.of()), parsed.axes(note -> {}));
  }
}
