package csgrid.cloud.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import csgrid.cloud.cli.common.DurationConverter;
import csgrid.cloud.cli.common.Interruption;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.request.RequestOptions;
import csgrid.cloud.client.Request;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.client.ServerFolder;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class OptionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run -- true                                   | Missing required option: '--project=DIR'
          run --project .                               | Give a COMMAND after --
          run --project nowhere -- true                 | --project nowhere is not a folder
          run --project . --on torus -- true            | --on torus is not supported
          submit --project . --min-nodes 0 true         | --min-nodes 0 is not supported
          run --project . --nodes 0 -- true             | --nodes 0 is not supported
          run --project . --config nothing -- true      | --config nothing is not a file
          run --project . --time-limit 0 -- true        | --time-limit must be more than 0
          run --project . --time-limit long -- true     | 'long' is not a duration
          cloud --dir pom.xml                           | --dir pom.xml is not a folder
          cloud --dir x --boot-delay soon               | 'soon' is not a duration
          serve --on torus                              | --on torus is not supported
          submit --project nowhere true                 | --project nowhere is not a folder
          submit --project . --copies 0 true            | --copies must be 1 or more
          submit --project . --copies 2000000000 true   | the limit for one sweep
          submit --project . --sweep 1n=a true          | --sweep 1n=a is not like size=10,20
          submit --project . --sweep n=1 --sweep n=2 ls | 'n' is swept twice
          submit --project . --sweep N=1 echo {n}       | 'n', but the sweep's variable is 'N'
          submit --project . --sweep Id=1 -- sh -c $id  | 'id', but the sweep's variable is 'Id'
          submit --project . --sweep id=1 -- sh -c $ID  | 'ID', but the sweep's variable is 'id'
          submit --project . --sweep-file n=absent true | absent: no such file
          submit --project . --sweep-file x=/dev/zero : | larger than the limit of 32 MB
          run --project . --sweep-csv /dev/zero true    | larger than the limit of 32 MB
          submit --project= true                        | '--project': it is empty
          run --project= true                           | '--project': it is empty
          fetch --into= ABCD                            | '--into': it is empty
          submit --project . --param a=1 --param a=2 ls | --param gives a twice
          run --project . --param sga_cores=1 --cores 2 : | sga_cores is given twice
          serve --set sga_max_machine=1                 | Did you mean sga_max_machines?
          serve --retention 0                           | --retention must be more than 0
          retry                                         | or --failed
          fetch                                         | Missing required parameter: 'ID'
          logs --attempt 0 ABCD                         | --attempt must be 1 or more
          status --wait --failed                        | Give --wait or --failed
          submit --project a\033[2J\u202Eb true         | --project a?[2J?b is not a folder
          status --a\033\u202Eb                         | --a??b
          submit --project . --dir nowhere true         | No server is running in
          status --dir pom.xml                          | No server is running in
          logs --dir nowhere                            | Missing required parameter: 'ID'
          cancel --dir nowhere                          | Give either the ids
          cancel --dir nowhere --all ABCD               | Give either the ids
          report --dir nowhere                          | No server has run in
          report --json --format csv                    | disagree
          serve --listen 127.0.0.1:1                    | Name one with --daemon
          serve --daemon a --daemon a                   | Two SGAs are named 'a'
          serve --daemon a --listen a:99999             | --listen: 'a:99999' is not HOST
          daemon --config a                             | Missing required option: '--manager
          daemon --config a --manager file:/ior         | is not like corbaloc::
          daemon --config a --manager corbaloc::127.0.0.1/k | --config a is not a file
          daemon --config a --manager corbaloc::0.0.0.0/k | cannot call this daemon on loopback
          daemon --config a --manager corbaloc::h/k --listen 0.0.0.0 | Give --advertise HOST
          daemon --config a --manager x --timeout 0     | --timeout must be more than 0
          stauts                                        | Did you mean: sga status
          --fly                                         | See 'sga --help'.
          fly                                           | Unmatched argument
          """)
  void refusesBadInputWithOneClearMessage(String line, String message) {
    StringWriter errors = new StringWriter();

    int exitCode =
        Main.commandLine(new Interruption())
            .setErr(new PrintWriter(errors))
            .execute(line.split(" "));

    assertThat(exitCode).isEqualTo(125);
    assertThat(errors.toString()).startsWith("sga: ").contains(message).doesNotContain("Exception");
  }

  @Test
  void theServersFolderFollowsTheEnvironment() {
    assertThat(ServerFolder.standard(Map.of("HOME", "/h", "SGA_DIR", "")))
        .hasToString("/h/.local/state/csgrid-cloud");
    assertThat(ServerFolder.standard(Map.of("XDG_STATE_HOME", "/s")))
        .hasToString("/s/csgrid-cloud");
    assertThat(ServerFolder.standard(Map.of("XDG_STATE_HOME", "/s", "SGA_DIR", "d")))
        .hasToString("d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "submit"})
  void runAndSubmitMakeTheSameRequest(String name) throws Exception {
    CommandLine sga = Main.commandLine(new Interruption());
    String options =
        " --project src/.. --cores 2 --priority -5 --no-spot --nodes 3 --time-limit 1h30m"
            + " --param k=a=b --exclude *.o --input pom.xml --user ana --copies 2";

    sga.parseArgs((name + options + " -- /bin/ls --help @pom.xml -- --on {copy}").split(" ", -1));

    Object mixin = sga.getSubcommands().get(name).getMixins().get("options");
    Request request = ((RequestOptions) mixin).request();
    assertThat(request.submission())
        .returns(Path.of("").toAbsolutePath().toString(), Submission::project)
        .returns(List.of("*.o"), Submission::excludes)
        .returns(List.of("pom.xml"), Submission::inputs)
        .returns("ana", Submission::user)
        .returns("ls", Submission::program);
    assertThat(request.submission().parameters())
        .isEqualTo(
            Map.of(
                "sga_cores", "2",
                "sga_priority", "-5",
                "sga_spot", "false",
                "sga_nodes", "3",
                "sga_wall_time", "5400s",
                "k", "a=b"));
    assertThat(request.commands().get(1).command())
        .containsExactly("/bin/ls", "--help", "@pom.xml", "--", "--on", "2");
  }

  @Test
  void jsonEscapesWhatATerminalWouldObey() {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();

    JsonOption.print(
        JsonOption.document().put("a", "ç\033\u009b\u202E"), new PrintStream(printed, true, UTF_8));

    assertThat(printed.toString(UTF_8))
        .isEqualTo("{\"version\":1,\"a\":\"ç\\u001B\\u009B\\u202E\"}\n");
  }

  @ParameterizedTest
  @CsvSource({"90, PT90S", "90s, PT90S", "500ms, PT0.5S", "5m, PT5M", "1h, PT1H"})
  void readsADuration(String text, Duration expected) {
    assertThat(new DurationConverter().convert(text)).isEqualTo(expected);
  }
}
