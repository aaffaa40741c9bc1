package csgrid.cloud.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as people type them, editors save them and hosts load them. */
class AsTypedTest {
  private static final String TYPED =
      "name = \"São João\" \t\r\n\r\n# off=1\r\nurl=https://a/b?c=d\u00A0\r\nwait='90s'\r\n";
  private static final Map<String, String> MEANT =
      Map.of("name", "São João", "url", "https://a/b?c=d", "wait", "90s");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true"})
  void whatWindowsEditorsSaveMeansTheSame(Charset charset, boolean marked) throws IOException {
    for (String firstLine : new String[] {"", "#name=old\r\n", "\r\n", " "}) {
      byte[] bytes = ((marked ? "\uFEFF" : "") + firstLine + TYPED).getBytes(charset);
      Path file = Files.write(folder.resolve("settings"), bytes);

      assertThat(new Settings(SettingsFile.read(file)).properties()).isEqualTo(MEANT);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "UTF-16LE"})
  void anotherEncodingIsRefusedWithTheFileAndTheCure(Charset charset) throws IOException {
    Path file = Files.writeString(folder.resolve("settings"), TYPED, charset);
    assertThatThrownBy(() -> SettingsFile.read(file))
        .hasMessageContainingAll(file.toString(), "Save it as UTF-8");
  }

  @Test
  void aHostsMisreadingNeverLeadsToAnotherJournal() throws IOException {
    String typed = "\uFEFFcsbase_sga_name=São";
    Settings settings = load(new String(typed.getBytes(UTF_8), ISO_8859_1));
    settings.get(JournalName.SGA);
    assertThatThrownBy(settings::check).hasMessageContainingAll("csbase_sga_name", "misread");

    assertThat(JournalName.stem(load("csbase_sga_name=S\\u00e3o").get(JournalName.SGA)))
        .isEqualTo("sga-S_c3_a3o");
    assertThatThrownBy(load("\uFEFF sga_max_machines=1").strict()::check)
        .hasMessageContaining("byte-order mark");
    assertThatThrownBy(load("a\0b\0=\0c\0").strict()::check)
        .hasMessageContaining("Save it as UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SÃO", "\"a\" && \"b\"", "it's", "\"", "x==\"y\"", "a#b;c", "日本語"})
  void aPlainValueIsLeftAlone(String value) throws IOException {
    Settings settings = load("key=" + value);
    assertThat(settings.properties()).containsEntry("key", value);
    assertThat(settings.warnings()).isEmpty();
  }

  @Test
  void aQuotedNameHasTheJournalOfThePlainOne() throws IOException {
    for (String name : new String[] {"azure", "\"azure\" ", "'azure'", "\u201Cazure\u201D"}) {
      assertThat(JournalName.stem(load("csbase_sga_name=" + name).get(JournalName.SGA)))
          .isEqualTo("sga-azure");
    }
  }

  @ParameterizedTest
  @CsvSource({"5M,300", "5 min,300", "2 Hours,7200", "1.5h,5400", "1h 30m,5400", "1day,86400"})
  void readsTimesInWords(String text, long seconds) {
    assertThat(ValueType.DURATION.parse(text)).hasSeconds(seconds);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,5h", "1.000s", "5m5m", "1h30", "5 months", "m", "0.1ms"})
  void refusesDoubtfulTimes(String text) {
    assertThatThrownBy(() -> ValueType.DURATION.parse(text))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void readsSizesAndSwitches() {
    assertThat(ValueType.SIZE.parse("1.5 GiB")).isEqualTo(3L << 29);
    assertThatThrownBy(() -> ValueType.SIZE.parse("1.5"))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(new String[] {"True", "YES", "on", "1"}).allMatch(ValueType.YES_OR_NO::parse);
    assertThat(new String[] {"False", "No", "OFF", "0"}).noneMatch(ValueType.YES_OR_NO::parse);
  }

  @Test
  void readsASecretThatNotepadSaved() throws IOException {
    Path file = Files.writeString(folder.resolve("key"), "\uFEFFhunter2\r\n", UTF_16LE);
    assertThat(Secret.resolve("file:" + file).reveal()).isEqualTo("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "sga_max_machine,sga_max_machines",
    "csbase_transfer_nmae,csbase_transfer_name",
    "azure.vm-size,azure_vm_size",
    "azur_location,azure_location",
    "sga_idle,sga_idle_timeout",
    "csbase_persistance_path,csbase_persistence_path",
    "sga_pool_big_mem_coers,sga_pool_big_mem_cores",
    "sga_cache_2_foldr,sga_cache_2_folder"
  })
  void namesTheNearestKey(String typed, String meant) throws IOException {
    assertThatThrownBy(load(typed + "=hunter2").strict()::check)
        .hasMessageContaining(typed + ": is not a known key. Did you mean " + meant + "?")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "SGA_MAX_MACHINES,sga_max_machines",
    "Csbase_Sga_Name,csbase_sga_name",
    "SGA_POOL_BIG_MEM_CORES,sga_pool_big_mem_cores",
    "SGA_Program_BLAST_Cores,sga_program_BLAST_cores"
  })
  void aKeyMayBeInCapitals(String typed, String meant) throws Exception {
    Settings settings = load(typed + " = 1").strict();
    settings.check();
    assertThat(settings.properties()).isEqualTo(Map.of(meant, "1"));
  }

  @Test
  void aKeyGivenTwiceIsRefused() throws IOException {
    Path file = Files.writeString(folder.resolve("a"), "sga_max_queue=1\nsga_max_queue : 9\n");
    assertThatThrownBy(() -> SettingsFile.read(file))
        .hasMessageContainingAll(file.toString(), "twice: sga_max_queue");
    assertThatThrownBy(load("sga_max_queue=1\nSGA_MAX_QUEUE=9")::check)
        .hasMessageContaining("sga_max_queue: is given twice");
  }

  @Test
  void aLongRunOfBlanksInsideAValueIsKept() {
    String value = "a" + " ".repeat(2_000_000) + "b";
    Settings settings = Settings.ofParameters(Map.of("note", " " + value + "\n"), List.of());
    assertThat(settings.properties().getProperty("note").length()).isEqualTo(value.length());
  }

  @Test
  void aCommandsParametersGetTheSameCheck() throws SettingsException {
    List<String> keys = List.of("sga_cores", "sga_memory_mb");
    Settings.ofParameters(Map.of("SGA_CORES", "1", "csbase_command_path", "/a"), keys).check();
    assertThatThrownBy(Settings.ofParameters(Map.of("sga_memroy_mb", "10"), keys)::check)
        .hasMessageContainingAll("sga_memroy_mb", "Did you mean sga_memory_mb?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "csbase_csfs_port",
        "csbase_project_root_directory",
        "Server.name",
        "sga_pool_big_mem_cores",
        "sga_user_ana.lima_max_cores",
        "fogbow_credential_project_name",
        "sga_sandbox"
      })
  void theHostsKeysAndRightOnesPass(String key) throws Exception {
    Settings settings = load(key + "=1").strict();
    settings.check();
    assertThat(settings.properties()).containsEntry(key, "1");
  }

  @Test
  void warnsOfACommentAfterAValue() throws IOException {
    assertThat(load("a=azure # ours").warnings().toString()).contains("a takes the rest");
  }

  @Test
  void aFileWithNoEndIsRefusedAtTheLimit() {
    assertThatThrownBy(() -> SettingsFile.read(Path.of("/dev/zero")))
        .hasMessageContaining("larger than the limit of 4 MB");
  }

  @Test
  void aFileThatIsNotPropertiesIsRefusedWithTheFix() throws IOException {
    Path windows = Files.writeString(folder.resolve("a"), "path=C:\\users");
    Path binary = Files.write(folder.resolve("b"), new byte[] {'P', 'K', 3, 4, 0});
    assertThatThrownBy(() -> SettingsFile.read(windows)).hasMessageContaining("backslash twice");
    assertThatThrownBy(() -> SettingsFile.read(binary)).hasMessageContaining("Save it as UTF-8");
  }

  private static Settings load(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    return new Settings(properties);
  }
}
