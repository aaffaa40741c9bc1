package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code sga} as a user runs it, from a copy of {@code dist/} whose path holds a space. The runs
 * that need no cloud of their own follow each other on one.
 */
class CommandLineIT {
  @TempDir static Path installation;
  private static Launched cloud;

  @TempDir Path folder;
  private Path project;

  @BeforeAll
  static void moveDistributionAndStartCloud() throws Exception {
    String target = installation.resolve("my tools").toString();
    Process copy = new ProcessBuilder("cp", "-Rp", System.getProperty("sga.dist"), target).start();
    assertThat(copy.waitFor()).isZero();
    cloud =
        launch(
            installation,
            "cloud",
            "--dir",
            "" + installation.resolve("my cloud"),
            "--boot-delay",
            "10ms");
    cloud.awaitOutput("^ready$");
  }

  @AfterAll
  static void sigtermEndsTheCloudAndNoRunHasLeftAMachine() throws Exception {
    try (Launched shared = cloud) {
      assertThat(installation.resolve("my cloud/machines")).isDirectoryNotContaining("glob:**.pid");
      assertSignalCleansUp(shared, "TERM", 143);
    }
  }

  @BeforeEach
  void createProject() throws IOException {
    project = Files.createDirectory(folder.resolve("my project"));
  }

  @Test
  void demoVerifiesTwentyArchivesAndReleasesItsMachines() throws Exception {
    try (Launched demo = sga("demo")) {
      demo.assertExits(0);

      assertThat(demo.out())
          .containsPattern("Machine \\S+ started")
          .containsPattern("Machine \\S+ released")
          .contains("20 of 20 archives decompress to the input", "and 0 remain")
          .doesNotContain("\033");
      assertThat(demo.warnings()).isEmpty();
      assertThat(demo.temporaryFolder()).isEmptyDirectory();
    }
  }

  @Test
  void runBringsBackChangesOutputAndTheExitCode() throws Exception {
    Files.writeString(project.resolve("in"), "data");
    Files.createDirectory(project.resolve("empty"));
    Files.createSymbolicLink(project.resolve("link"), Path.of("in"));
    String script =
        "mkfifo pipe; test -L link && cp link empty/copy; printf %s \"$1\"; echo trouble >&2; exit"
            + " 7";
    String argument = "it's $(not) `code`";

    try (Launched run = run(List.of(), "sh", "-c", script, "sh", argument)) {
      run.assertExits(7);

      assertThat(run.out()).isEqualTo(argument);
      assertThat(run.err().lines()).contains("trouble");
      assertThat(run.warnings()).singleElement().asString().contains("not returned: pipe: ");
      assertThat(project.resolve("empty/copy")).hasContent("data");
      assertThat(project.toFile().list()).containsExactlyInAnyOrder("in", "empty", "link");
      assertThat(run.temporaryFolder()).isEmptyDirectory();
    }
  }

  @Test
  void aRunsSweepKeepsWhatClashedAndWhatItDeleted() throws Exception {
    Files.writeString(project.resolve("old"), "precious");
    Files.writeString(project.resolve("a.raw"), "");
    String script = "echo $v >same; echo $v *.raw; test $v = b || rm old";
    List<String> options =
        onSharedCloud(
            "--sweep", "v=a,b", "--cores", "1", "--exclude", "*.raw", "--time-limit", "1h30m");

    try (Launched run = run(options, "sh", "-c", script)) {
      run.assertExits(125);

      assertThat(run.out()).isEqualTo("a *.raw\nb *.raw\n");
      assertThat(run.err()).contains("Not fetched: same");
      assertThat(project.toFile().list()).containsExactlyInAnyOrder("same", "a.raw");
      assertThat(keptFiles(run, "deleted")).containsExactly("precious");
      assertThat(keptFiles(run, "unfetched"))
          .containsExactly(Files.readString(project.resolve("same")).equals("a\n") ? "b\n" : "a\n");
      assertThat(run.temporaryFolder()).isEmptyDirectory();
    }
  }

  @Test
  void runOnFogbowBringsBackChangesAndKeepsStdoutForJson() throws Exception {
    Files.writeString(project.resolve("in"), "data");

    try (Launched run =
        run(List.of("--on", "fogbow", "--json"), "sh", "-c", "cp in out; echo said; exit 3")) {
      run.assertExits(3);

      assertThat(new ObjectMapper().readTree(run.out()).at("/result/exit_code").asInt())
          .isEqualTo(3);
      assertThat(run.err().lines()).contains("said");
      assertThat(project.resolve("out")).hasContent("data");
      assertThat(run.temporaryFolder()).isEmptyDirectory();
    }
  }

  @Test
  void bashCompletesCommandsOptionsAndValues() throws Exception {
    String script =
        """
        source <("$0" completion)
        offer() { COMP_WORDS=(sga "$@"); COMP_CWORD=$#; COMP_LINE="sga $*"; _complete_sga; echo "${COMPREPLY[*]}"; }
        offer sub; offer submit --cop; offer run --on fo; offer simulate --sce
        """;
    String sga = installation.resolve("my tools/bin/sga").toString();

    try (Launched bash =
        Launched.start(folder, temporary -> new ProcessBuilder("bash", "-c", script, sga))) {
      bash.assertExits(0);

      assertThat(bash.out().lines()).containsExactly("submit", "--copies", "fogbow", "--scenario");
    }
  }

  @Test
  void sigtermEndsARunAndLeavesNothing() throws Exception {
    try (Launched run = run(onSharedCloud(), "sleep", "600")) {
      run.awaitOutput("Command running on");

      run.signal("TERM");

      run.assertExits(143);
      assertThat(run.temporaryFolder()).isEmptyDirectory();
      assertThat(run.err()).doesNotContain("\tat ");
    }
  }

  @Test
  void ctrlCEndsARunWithItsCloudAndLeavesNothing() throws Exception {
    try (Launched run = run(List.of(), "sleep", "600")) {
      run.awaitOutput("Command running on");

      assertSignalCleansUp(run, "INT", 130);
      assertThat(project).isEmptyDirectory();
    }
  }

  @Test
  void aSignalWhileThePluginStartsIsNotLost() throws Exception {
    try (Launched run = run(List.of(), "sleep", "600")) {
      run.awaitOutput("Starting the azure plugin");

      assertSignalCleansUp(run, "INT", 130);
    }
  }

  @Test
  void badSettingsAreListedWithNoStackTrace() throws Exception {
    Path config = Files.writeString(folder.resolve("bad.properties"), "sga_max_machines=many");

    try (Launched run = run(List.of("--config", config.toString()), "true")) {
      run.assertExits(125);

      assertThat(run.err())
          .contains("sga_max_machines", "csbase_sga_name")
          .doesNotContain("\tat ", "Exception");
      assertThat(run.temporaryFolder()).isEmptyDirectory();
    }
  }

  /** The contents of the files in the folder that the run names. */
  private static List<String> keptFiles(Launched run, String kind) throws IOException {
    Matcher named = Pattern.compile("kept .*?in (/.*/" + kind + ")\n").matcher(run.err());
    assertThat(named.find()).as(run::err).isTrue();
    List<String> contents = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(Path.of(named.group(1)))) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        contents.add(Files.readString(file));
      }
    }
    return contents;
  }

  private static void assertSignalCleansUp(Launched sga, String signal, int exitCode)
      throws Exception {
    List<ProcessHandle> started = sga.descendants();
    assertThat(started).isNotEmpty();

    sga.signal(signal);

    sga.assertExits(exitCode);
    // A process that has ended but is not yet reaped has no command.
    await().until(() -> started.stream().noneMatch(child -> child.info().command().isPresent()));
    assertThat(sga.temporaryFolder()).isEmptyDirectory();
    assertThat(sga.err()).doesNotContain("\tat ");
  }

  private Launched run(List<String> options, String... command) throws IOException {
    List<String> line = new ArrayList<>(List.of("run", "--project", project.toString()));
    line.addAll(options);
    line.add("--");
    line.addAll(List.of(command));
    return sga(line.toArray(String[]::new));
  }

  private static List<String> onSharedCloud(String... options) {
    Path settings = installation.resolve("my cloud/azure.properties");
    return Stream.concat(Stream.of("--config", settings.toString()), Stream.of(options)).toList();
  }

  private Launched sga(String... arguments) throws IOException {
    return launch(folder, arguments);
  }

  private static Launched launch(Path folder, String... arguments) throws IOException {
    // A build that runs in the background ignores SIGINT, and its children would inherit that.
    List<String> line = new ArrayList<>(List.of("env", "--default-signal=INT"));
    line.add(installation.resolve("my tools/bin/sga").toString());
    line.addAll(List.of(arguments));
    return Launched.start(
        folder,
        temporary -> {
          ProcessBuilder builder = new ProcessBuilder(line);
          builder.environment().put("SGA_JAVA_OPTS", "-Djava.io.tmpdir=" + temporary);
          builder.environment().put("SGA_DIR", folder.resolve("state").toString());
          return builder;
        });
  }
}
