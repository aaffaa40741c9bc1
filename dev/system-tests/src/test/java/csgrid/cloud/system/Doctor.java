package csgrid.cloud.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import csgrid.cloud.images.Tools;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Runs {@code sga doctor} on some settings, with changes.
 *
 * @param secret is in no output
 */
record Doctor(Path folder, String settings, List<String> javaOptions, String secret) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A program that stands in for a stock image, as a local cloud's executor. */
  static Path stockImage(Path folder) throws IOException {
    Path image = folder.resolve("stock-image.cjs");
    try (InputStream script = Doctor.class.getResourceAsStream("stock-image.cjs")) {
      Files.copy(script, image);
    }
    assertThat(image.toFile().setExecutable(true)).isTrue();
    return image;
  }

  /** What deploy/settings makes of a deployment's outputs. */
  static String settingsOf(Object outputs, Path state) throws Exception {
    Tools.find("jq");
    File input = state.resolveSibling("outputs.json").toFile();
    JSON.writeValue(input, outputs);
    ProcessBuilder convert =
        new ProcessBuilder(
            System.getProperty("sga.sources") + "/deploy/settings", state.toString());
    try (Launched converted =
        Launched.start(state.getParent(), unused -> convert.redirectInput(input))) {
      converted.assertExits(0);
      return converted.out();
    }
  }

  /** The changes take the place of the lines with their keys. */
  Launched run(String changes, String... options) throws IOException {
    Map<String, String> lines = new LinkedHashMap<>();
    (settings + changes).lines().forEach(line -> lines.put(line.split("=", 2)[0].strip(), line));
    Path file = Files.write(Files.createTempFile(folder, "sga", ".properties"), lines.values());
    List<String> line =
        new ArrayList<>(List.of(Stage.DIST + "/bin/sga", "doctor", "--config", file.toString()));
    line.addAll(List.of(options));
    return Launched.start(
        folder,
        temporary -> {
          ProcessBuilder builder = new ProcessBuilder(line);
          builder
              .environment()
              .put(
                  "SGA_JAVA_OPTS",
                  "-Djava.io.tmpdir=" + temporary + " " + String.join(" ", javaOptions));
          return builder;
        });
  }

  /** Each check's status, detail and fix, from a run that must fail. */
  Map<String, String> findings(String changes, String... options) throws Exception {
    List<String> all = new ArrayList<>(List.of(options));
    all.add("--json");
    try (Launched doctor = run(changes, all.toArray(String[]::new))) {
      doctor.assertExits(1);
      assertThat(doctor.output()).doesNotContain("hunter2", secret, "\tat ");
      JsonNode report = JSON.readTree(doctor.out());
      assertThat(report.get("ok").asBoolean()).isFalse();
      Map<String, String> found = new TreeMap<>();
      for (JsonNode check : report.get("checks")) {
        found.put(
            check.get("check").asText(),
            String.join(
                " ",
                check.get("status").asText(),
                check.get("detail").asText(),
                check.get("fix").asText("")));
      }
      return found;
    }
  }
}
