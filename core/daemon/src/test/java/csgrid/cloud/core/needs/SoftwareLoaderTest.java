package csgrid.cloud.core.needs;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Json;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Mount;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoftwareLoaderTest {
  private static final Requester OWNER = Requester.of("u", true);

  private final FileStore store =
      new FileStore(new InMemoryObjectStore(), new InMemoryObjectStore());

  @TempDir Path folder;

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aCommandAddsToItsRuleAndOutranksIt() throws Exception {
    Path reference = fileIn("reference", "genome").getParent();
    Path own = fileIn("my:env", "tool").getParent();
    SoftwareLoader loader =
        loader(
            Map.of(
                "sga_program_my_tool_mount", reference.toString(),
                "sga_program_my_tool_env_MAX_NODES", "7",
                "sga_program_my_tool_env_Level", "low",
                "sga_program_my_tool_secret_KEY", "file:" + fileIn("keys", "hunter2\n"),
                "sga_program_my_tool_checkpoint", "state:out/part",
                "sga_program_my_tool_checkpoint_interval", "1h"));
    Map<String, String> parameters =
        Map.of(
            "sga_mount", Parameters.joinPaths(List.of(own + "/")),
            "sga_env_Level", " \"high\" # as typed",
            "sga_env_EMPTY", "",
            "sga_env_v", "common",
            "sga_secret_TOKEN", Parameters.carrying("two\nlines"),
            "sga_checkpoint_interval", "2s");

    Software software = loader.load(OWNER, "my_tool", parameters, Sources.LOCAL);
    String stored = Json.MAPPER.writeValueAsString(software);
    Task task =
        Json.MAPPER
            .readValue(stored, Software.class)
            .applyTo(ImmutableTask.builder().commandId("c").putEnvironment("v", "swept").build());

    assertThat(task.environment())
        .isEqualTo(
            Map.of("MAX_NODES", "7", "Level", " \"high\" # as typed", "EMPTY", "", "v", "swept"));
    assertThat(task.mounts()).extracting(Mount::path).containsExactly("" + own, "" + reference);
    assertThat(store.trees().open(task.mounts().get(1).tree(), TreePath.of("file")))
        .hasContent("genome");
    assertThat(task.checkpoints().paths())
        .containsExactly(TreePath.of("state"), TreePath.of("out/part"));
    assertThat(task.checkpoints().intervalMillis()).isEqualTo(2000);
    SealedSecrets secrets = requireNonNull(task.secrets());
    assertThat(secrets.open(secrets.readKey()))
        .isEqualTo(Map.of("KEY", "hunter2", "TOKEN", "two\nlines"));
    assertThat(stored).doesNotContain("hunter2", "lines");
  }

  @Test
  void aHostsUserCanNameOnlyWhatIsShared() throws Exception {
    Path shared = fileIn("shared", "open").getParent();
    Path closed = fileIn("shared-not", "closed");
    Files.createSymbolicLink(shared.resolve("link"), closed.getParent());
    SoftwareLoader loader = loader(Map.of("sga_shared_folders", shared.toString()));
    SoftwareLoader usual = loader(Map.of());

    Map<String, String> fine =
        Map.of("sga_mount", "" + shared, "sga_secret_A", "file:" + shared + "/file");
    assertThat(loader.load(OWNER, "p", fine, loader.sharedFolders()).mounts()).hasSize(1);
    assertThatThrownBy(() -> usual.load(OWNER, "p", fine, usual.sharedFolders()))
        .hasMessageContaining("sga_shared_folders");
    for (Map<String, String> parameters :
        List.of(
            Map.of("sga_mount", "" + closed.getParent()),
            Map.of("sga_mount", shared + "/link"),
            Map.of("sga_secret_A", "file:" + shared + "/../shared-not/file"),
            Map.of("sga_image", "docker-archive:" + closed),
            Map.of("sga_image", "oci:" + shared, "sga_registry_login", "file:" + closed))) {
      assertThatThrownBy(() -> loader.load(OWNER, "p", parameters, loader.sharedFolders()))
          .hasMessageContaining("sga_shared_folders");
    }
    for (String text : List.of("env:PATH", "hunter2")) {
      assertThatThrownBy(
              () -> loader.load(OWNER, "p", Map.of("sga_secret_A", text), loader.sharedFolders()))
          .hasMessageContaining("must be file:PATH")
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void aLinkThatIsSwappedIntoASharedFolderAfterTheCheckLeadsNowhere() throws Exception {
    Path shared = Files.createDirectory(folder.resolve("shared"));
    Path closed = fileIn("closed", "hunter2").getParent();
    Files.writeString(Files.createDirectory(closed.resolve("in")).resolve("file"), "hunter2");
    Path own = shared.resolve("own");
    Files.writeString(Files.createDirectories(own.resolve("in")).resolve("file"), "own");
    SoftwareLoader loader = loader(Map.of("sga_shared_folders", "" + shared));
    Sources swapping =
        new Sources() {
          @Override
          public Path open(String path) throws IOException {
            throw new IOException("An SGA with a store uses nothing in place");
          }

          @Override
          public boolean usersMayWrite() {
            return loader.sharedFolders().usersMayWrite();
          }

          @Override
          public RealPath resolve(String path) throws IOException {
            RealPath checked = loader.sharedFolders().resolve(path);
            Files.move(own, shared.resolve("aside"));
            Files.createSymbolicLink(own, closed);
            return checked;
          }
        };

    for (Map<String, String> parameters :
        List.of(
            Map.of("sga_mount", "" + own),
            Map.of("sga_mount", own + "/in"),
            Map.of("sga_secret_A", "file:" + own + "/in/file"),
            Map.of("sga_image", "docker-archive:" + own + "/in/file"),
            Map.of("sga_image", "oci:" + own + "/in"))) {
      assertThatThrownBy(() -> loader.load(OWNER, "p", parameters, swapping))
          .as("" + parameters)
          .hasMessageFindingMatch("it is a link|is not a folder that can be read");
      Files.delete(own);
      Files.move(shared.resolve("aside"), own);
    }
  }

  @Test
  void onlyAnOutermostSharedFolderIsTrustedOrUsedInPlace() throws Exception {
    Path shared = fileIn("shared", "open").getParent();
    Path inner = Files.createDirectory(shared.resolve("inner"));
    Path link = Files.createSymbolicLink(shared.resolve("link"), fileIn("closed", "").getParent());
    Sources sources = new SharedFolders(List.of("" + shared, "" + inner, "" + link));

    assertThat(sources.open("" + shared)).isEqualTo(shared.toRealPath());
    assertThatThrownBy(() -> sources.open("" + inner)).hasMessageContaining("a whole folder");
    assertThatThrownBy(() -> sources.resolve(link + "/file"))
        .hasMessageContainingAll("not to be", "a folder above it is listed too");
  }

  @Test
  void aMountThatNamesAGrantedFileIsRefused() throws Exception {
    Path file = fileIn("granted", "text");
    String tree = store.trees().newTree(null).addLocal(file, Sources.LONE_FILE).save();
    Sources granted =
        new Sources() {
          @Override
          public Path open(String path) throws IOException {
            throw new IOException("Nothing is used in place");
          }

          @Override
          public Optional<String> sentTree(String path, FileStore into) {
            return Optional.of(tree);
          }
        };

    assertThatThrownBy(
            () -> loader(Map.of()).load(OWNER, "p", Map.of("sga_mount", "" + file), granted))
        .hasMessage("The mount " + file + " is not a folder that can be read");
  }

  @Test
  void aPrivateRuleReachesOnlyAdministratorsAndTheUsersThatItNames() throws Exception {
    String secret = "file:" + fileIn("keys", "hunter2");
    SoftwareLoader loader =
        loader(
            Map.of(
                "sga_program_secret_secret_KEY",
                secret,
                "sga_program_mounted_mount",
                "" + folder,
                "sga_program_login_registry_login",
                secret,
                "sga_program_local_image",
                "oci:" + folder,
                "sga_program_online_network",
                "yes",
                "sga_program_named_secret_KEY",
                secret,
                "sga_program_named_users",
                "ana, bob@lab",
                "sga_program_open_secret_KEY",
                secret,
                "sga_program_open_users",
                "*",
                "sga_program_plain_env_A",
                "1"));
    Requester eve = Requester.of("eve", false);

    for (String program : List.of("secret", "mounted", "login", "local", "online", "named")) {
      assertThatThrownBy(() -> loader.load(eve, program, Map.of(), Sources.LOCAL))
          .hasMessageContainingAll("sga_program_" + program + "_users", "not open to eve");
    }
    assertThatThrownBy(
            () -> loader.load(Requester.unproven("ana"), "named", Map.of(), Sources.LOCAL))
        .hasMessageContaining("sga_program_named_users");
    for (Requester meant : List.of(OWNER, Requester.of("bob@lab", false))) {
      assertThat(loader.load(meant, "named", Map.of(), Sources.LOCAL).secrets()).isNotNull();
    }
    assertThat(loader.load(eve, "open", Map.of(), Sources.LOCAL).secrets()).isNotNull();
    assertThat(loader.load(eve, "plain", Map.of(), Sources.LOCAL).environment()).hasSize(1);
  }

  @Test
  void aRuleMayNotHoldASecretItself() {
    assertThatThrownBy(() -> loader(Map.of("sga_program_p_secret_KEY", "hunter2")))
        .hasMessageContaining("file:PATH or env:NAME")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void itsIdentityFollowsSecretsAndMountedContent() throws Exception {
    SoftwareLoader loader = loader(Map.of());
    Path data = fileIn("data", "1");
    String first = identity(loader, data, "a");

    assertThat(identity(loader, data, "a")).isEqualTo(first);
    assertThat(identity(loader, data, "b")).isNotEqualTo(first);
    Files.writeString(data, "22");
    assertThat(identity(loader, data, "a")).isNotEqualTo(first);
  }

  @Test
  void storedParametersHideTheirSecretsAndCannotBeReplayed() throws IOException {
    SecretParameters vault = new SecretParameters(folder.resolve("key"));
    Map<String, String> read =
        Parameters.withSecretsRead(
            Map.of("sga_secret_A", "file:" + fileIn("a", "hunter2"), "sga_cores", "2"));
    Map<String, String> stored = vault.seal(read);

    assertThat(read).containsEntry("sga_secret_A", Parameters.carrying("hunter2"));
    assertThat(stored.get("sga_secret_A")).doesNotContain(read.get("sga_secret_A").substring(6));
    assertThat(vault.open(stored)).isEqualTo(read);
    assertThat(vault.open(vault.seal(stored))).isEqualTo(stored);
    assertThat(Parameters.redacted(read))
        .isEqualTo(Map.of("sga_secret_A", "(secret)", "sga_cores", "2"));
  }

  private static String identity(SoftwareLoader loader, Path data, String secret) throws Exception {
    Map<String, String> parameters =
        Map.of("sga_mount", "" + data.getParent(), "sga_secret_A", Parameters.carrying(secret));
    return loader.load(OWNER, "p", parameters, Sources.LOCAL).identity();
  }

  private Path fileIn(String name, String text) throws IOException {
    return Files.writeString(Files.createDirectory(folder.resolve(name)).resolve("file"), text);
  }

  private SoftwareLoader loader(Map<String, String> given) throws IOException, SettingsException {
    Properties properties = new Properties();
    properties.putAll(given);
    Settings settings = new Settings(properties).strict();
    NeedsReader reader = new NeedsReader(settings, needs -> Optional.empty());
    settings.check();
    return new SoftwareLoader(reader, store, folder.resolve("images"));
  }
}
