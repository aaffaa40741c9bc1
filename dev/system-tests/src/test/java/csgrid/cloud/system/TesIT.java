package csgrid.cloud.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.azure.core.util.BinaryData;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobServiceClient;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import csgrid.cloud.azure.AzureAccess;
import csgrid.cloud.images.TestImage;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.local.aws.Seaweed;
import csgrid.cloud.s3.AwsAccess;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/** TES 1.1 by hand, through the packaged server. {@link TesEnginesIT} has the real clients. */
@EnabledIf(Prerequisites.SEAWEED)
class TesIT extends ImageServer {
  private Seaweed seaweed;
  private AzureAccess azure;
  private BlobServiceClient blobs;
  private Path granted;
  private Path work;
  private TesClient tes;
  private TesClient colleague;

  @Override
  Map<String, String> settings() throws IOException {
    seaweed = Seaweed.start(folder.resolve("s3"));
    Map<String, String> settings = new HashMap<>(Maps.fromProperties(seaweed.settings()));
    Path key = Files.writeString(folder.resolve("licence"), "hunter2");
    settings.put("sga_program_licensed_secret_KEY", "file:" + key);
    settings.put("sga_program_licensed_users", "first");
    return settings;
  }

  @BeforeAll
  void addUsers() throws Exception {
    azure = new AzureAccess(new Settings(cloud.settings()));
    blobs = azure.blobService().buildClient();
    granted = Files.createDirectory(folder.resolve("granted"));
    String token =
        addUser(
            "first",
            "--folder",
            "" + granted,
            "--url",
            blobs.getAccountUrl(),
            "--url",
            "s3://lab/open");
    tes = new TesClient(url + "/ga4gh/tes/v1", "Bearer " + token);
    String pair = "anything:" + addUser("second");
    colleague =
        new TesClient(
            url + "/v1", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
  }

  @BeforeEach
  void makeFolder() throws Exception {
    work = Files.createTempDirectory(granted, "work");
  }

  @AfterAll
  void disconnect() {
    seaweed.close();
    azure.close();
  }

  @Test
  void executorsRunInTurnInTheirOwnImagesAndShareTheirFiles() throws Exception {
    registry.push(
        TestImage.busybox(folder.resolve("other"))
            .configure("--config.workingdir=/bin", "--config.env=FROM=image"),
        "library/other:1");
    Files.writeString(
        Files.createDirectories(work.resolve("in put/deep")).resolve("b"), "from a folder\n");
    String id =
        tes.create(
            """
            {"name": "several", "tags": {"study": "a b"}, "volumes": ["/shared"],
             "resources": {"cpu_cores": 2, "ram_gb": 0.25, "backend_parameters": {"VmSize": "D2", "SGA_Priority": "3"}},
             "inputs": [{"path": "/note.txt", "content": "inline é\\n"},
                        {"path": "/data/in", "url": "file://%1$s/in%%20put"}],
             "outputs": [{"path": "/out/all", "url": "%1$s/new/all"},
                         {"path": "/results", "url": "file://%1$s/results", "type": "DIRECTORY"}],
             "executors": [
               {"image": "shell", "command": ["tr", "a-z", "A-Z"], "stdin": "/note.txt", "stdout": "/shared/loud"},
               {"image": "shell", "command": ["sh", "-c", "echo trouble >&2; exit 3"], "ignore_error": true},
               {"image": "other:1", "command": ["sh", "-c", "echo $FROM $PWD $SGA_CORES; ! test -e /bin/bash"]},
               {"image": "shell", "workdir": "/results", "env": {"WORD": "it's $(so)"}, "stdout": "/out/all",
                "command": ["sh", "-c", "cat /shared/loud /data/in/deep/b; mkdir empty; echo $WORD > word; ln -s word same"]}]}
            """
                .formatted(work));

    JsonNode full = tes.finish(id, "COMPLETE");
    assertThat(work.resolve("new/all")).hasContent("INLINE é\nfrom a folder");
    assertThat(work.resolve("results/same")).hasContent("it's $(so)");
    assertThat(work.resolve("results/empty")).isEmptyDirectory();
    JsonNode log = full.at("/logs/0");
    assertThat(log.path("logs").findValuesAsText("exit_code")).containsExactly("0", "3", "0", "0");
    assertThat(log.path("logs").findValuesAsText("stdout"))
        .containsExactly("", "", "image /bin 2\n", "");
    assertThat(log.at("/logs/1/stderr").asText()).isEqualTo("trouble\n");
    assertThat(log.path("outputs").findValuesAsText("path"))
        .containsExactly("/out/all", "/results/same", "/results/word");
    assertThat(log.at("/outputs/2/size_bytes").textValue()).isEqualTo("11");
    assertThat(log.path("system_logs").toString()).contains("VmSize");
    assertThat(full.at("/resources/backend_parameters").fieldNames())
        .toIterable()
        .containsExactly("SGA_Priority");
    assertThat(full.path("inputs").findValuesAsText("type")).containsExactly("FILE", "DIRECTORY");

    assertThat(tes.get("/tasks/" + id).fieldNames()).toIterable().containsExactly("id", "state");
    assertThat(tes.get("/tasks/" + id + "?view=BASIC").toString())
        .contains("exit_code", "creation_time", "/note.txt")
        .doesNotContain("inline", "system_logs", "trouble\\n");
    assertThat(sga(0, "status", id).out()).contains("several", "first", "study");
  }

  @Test
  void whatNextflowsPluginSendsIsRun() throws Exception {
    Files.writeString(
        work.resolve(".command.sh"), "head -1 reads.txt > part_aa; tail -1 reads.txt > part_ab");
    Files.writeString(
        work.resolve(".command.run"),
        "bash .command.sh > .command.out; echo $? > .exitcode; echo wrapped");
    Files.writeString(work.resolve("elsewhere"), "a\nb\n");
    String id =
        tes.create(
            """
            {"name": "FLOW:SPLIT (sample 1)", "resources": {"cpu_cores": 1},
             "inputs": [{"url": "%1$s/.command.sh", "path": "/work/.command.sh", "type": "FILE"},
                        {"url": "%1$s/.command.run", "path": "/work/.command.run", "type": "FILE"},
                        {"url": "%1$s/elsewhere", "path": "/work/reads.txt", "type": "FILE"}],
             "outputs": [{"url": "%1$s/.command.out", "path": "/work/.command.out"},
                         {"url": "%1$s/.command.log", "path": "/work/.command.log"},
                         {"url": "%1$s/.exitcode", "path": "/work/.exitcode"},
                         {"url": "%1$s", "path": "/work/part_*", "path_prefix": "/work", "type": "FILE"},
                         {"url": "%1$s", "path": "/work/*.none", "path_prefix": "/work", "type": "FILE"}],
             "executors": [{"image": "shell", "workdir": "/work", "command":
               ["bash", "-o", "pipefail", "-c", "bash /work/.command.run 2>&1 | tee /work/.command.log"]}]}
            """
                .formatted(work));

    assertThat(tes.finish(id, "COMPLETE").at("/logs/0/logs/0/exit_code").asText()).isEqualTo("0");
    assertThat(work.resolve(".command.log")).hasContent("wrapped");
    assertThat(work.resolve(".exitcode")).hasContent("0");
    assertThat(work.resolve("part_ab")).hasContent("b");
    assertThat(work.resolve("reads.txt")).doesNotExist();
    assertThat(sga(0, "report", "--by", "program").out()).contains("FLOW_SPLIT");
  }

  @Test
  void eachFailureHasItsStateAndNamesItsCause() throws Exception {
    Files.createSymbolicLink(work.resolve("door"), folder);
    String exited = tes.create(copying("", work + "/log", "echo why > /out/file; exit 7"));
    Map<String, String> systemErrors =
        Map.of(
            "/out/file",
            tes.create(copying("", work + "/never", "true")),
            work + "/absent",
            tes.create(copying(work + "/absent", "", "true")),
            "door/sga.properties: it is not in a folder",
            tes.create(copying(work + "/door/sga.properties", "", "true")),
            "door/planted",
            tes.create(copying("", work + "/door/planted", "touch /out/file")),
            "s3://bucket/key: you have not been granted",
            tes.create(copying("s3://bucket/key", "", "true")),
            "own store",
            tes.create(copying(blobs.getAccountUrl() + "/" + azure.filesContainer(), "", "true")),
            "no such image",
            tes.create(copying("", "", "true").replace("shell", "unheard")));

    assertThat(tes.finish(exited, "EXECUTOR_ERROR").at("/logs/0/logs/0/exit_code").asInt())
        .isEqualTo(7);
    assertThat(work.resolve("log")).hasContent("why");
    for (Map.Entry<String, String> task : systemErrors.entrySet()) {
      assertThat(tes.finish(task.getValue(), "SYSTEM_ERROR").at("/logs/0/system_logs").toString())
          .contains(task.getKey());
    }
    assertThat(folder.resolve("planted")).doesNotExist();
    assertThat(tes.ids("state=EXECUTOR_ERROR")).containsExactly(exited);
    assertThat(tes.ids("state=SYSTEM_ERROR"))
        .containsExactlyInAnyOrderElementsOf(systemErrors.values());
  }

  @Test
  void aRulesSecretReachesOnlyItsUsersAndTheOwner() throws Exception {
    String task =
        """
        {"name": "licensed", "executors": [{"image": "shell", "command": ["sh", "-c", "echo $KEY"]}]}
        """;

    assertThat(colleague.call(409, "/tasks", task).toString())
        .contains("sga_program_licensed_users", "not open to second");
    assertThat(tes.finish(tes.create(task), "COMPLETE").at("/logs/0/logs/0/stdout").asText())
        .isEqualTo("hunter2\n");
    String check = "test $KEY = hunter2";
    sga(0, "submit", "--project", "" + work, "--program", "licensed", "--wait", "sh", "-c", check);
  }

  @Test
  void aWrongRequestIsRefusedWithItsField() throws Exception {
    String strict =
        "{\"resources\": {\"backend_parameters_strict\": true, \"backend_parameters\": {\"VmSize\":"
            + " \"D2\"}},";
    Map<String, String> refusals =
        Map.of(
            "executors must list",
            "{}",
            "not JSON",
            "{\"name\": ",
            "task.executors[0].command",
            "{\"executors\": [{\"command\": \"ls\"}]}",
            "inputs[0].path must be an absolute path",
            copying("/a", "", "true").replace("/in/file", "file"),
            "outputs[0].path_prefix",
            copying("", "/a", "true").replace("/out/file", "/out/*"),
            "executors[0].image",
            copying("", "", "true").replace("shell", ""),
            "VmSize",
            strict + copying("", "", "true").substring(1));
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      assertThat(tes.call(400, "/tasks", refusal.getValue()).toString()).contains(refusal.getKey());
    }
    for (String query :
        List.of("view=ALL", "page_size=2048", "page_token=x", "state=DONE", "tag_value=a")) {
      tes.call(400, "/tasks?" + query, null);
    }
    tes.call(404, "/tasks/nothing", null);
    new TesClient(tes.base(), "Bearer wrong").call(401, "/tasks", null);
  }

  @Test
  void aUserListsAndCancelsOnlyTheirOwnTasks() throws Exception {
    List<String> ids = new ArrayList<>();
    for (String rest :
        List.of(
            "\"align_1\", \"tags\": {\"k\": \"a\", \"l\": \"\"}",
            "\"align%2\", \"tags\": {\"k\": \"b\"}",
            "\"sort\"")) {
      ids.add(
          0,
          colleague.create("{\"name\": " + rest + "," + copying("", "", "sleep 600").substring(1)));
    }
    await()
        .atMost(Stage.PATIENCE)
        .untilAsserted(() -> assertThat(colleague.ids("state=RUNNING")).isEqualTo(ids));

    assertThat(colleague.ids("state=QUEUED")).isEmpty();
    assertThat(colleague.ids("name_prefix=align")).isEqualTo(ids.subList(1, 3));
    assertThat(colleague.ids("name_prefix=align_")).containsExactly(ids.get(2));
    assertThat(colleague.ids("tag_key=k")).isEqualTo(ids.subList(1, 3));
    assertThat(colleague.ids("tag_key=k&tag_value=b")).containsExactly(ids.get(1));
    assertThat(colleague.ids("tag_key=k&tag_value=b&tag_key=l")).isEmpty();
    JsonNode page = colleague.get("/tasks?page_size=2&view=BASIC");
    assertThat(page.at("/tasks/0/name").asText()).isEqualTo("sort");
    JsonNode last =
        colleague.get("/tasks?page_size=2&page_token=" + page.path("next_page_token").asText());
    assertThat(last.findValuesAsText("id")).containsExactly(ids.get(2));
    assertThat(last.has("next_page_token")).isFalse();

    assertThat(tes.ids("")).doesNotContainAnyElementsOf(ids);
    tes.call(404, "/tasks/" + ids.get(0), null);
    tes.call(404, "/tasks/" + ids.get(0) + ":cancel", "");
    for (String id : ids) {
      assertThat(colleague.call(200, "/tasks/" + id + ":cancel", "")).isEmpty();
      colleague.finish(id, "CANCELED");
    }
    assertThat(colleague.ids("state=CANCELED")).isEqualTo(ids);
    assertThat(colleague.get("/service-info").path("storage")).isEmpty();
    JsonNode info = tes.get("/service-info");
    assertThat(info.at("/type/artifact").asText()).isEqualTo("tes");
    assertThat(info.at("/storage/0").asText()).isEqualTo(granted.toUri().toString());
  }

  @Test
  void blobsAreReadAndWritten() throws Exception {
    BlobContainerClient container = blobs.createBlobContainer("lab");
    container.getBlobClient("in/one 1").upload(BinaryData.fromString("1"));
    container.getBlobClient("in/sub/two").upload(BinaryData.fromString("2"));
    String script =
        "mkdir /out/file; cd /in/file; cat 'one 1' sub/two > '/out/file/both ways'; head -c 9000000"
            + " /dev/zero > /out/file/big";

    JsonNode task =
        tes.finish(
            tes.create(copying(container.getBlobContainerUrl() + "/in", "az://lab/out", script)),
            "COMPLETE");

    assertThat(container.getBlobClient("out/both ways").downloadContent().toString())
        .isEqualTo("12");
    assertThat(container.getBlobClient("out/big").getProperties().getBlobSize())
        .isEqualTo(9_000_000);
    assertThat(task.at("/outputs/0/type").asText()).isEqualTo("DIRECTORY");
  }

  @Test
  void s3ObjectsAreReadAndWritten() throws Exception {
    Properties login = seaweed.settings();
    login.putAll(Map.of("aws_s3_bucket", "lab", "aws_s3_results_bucket", "unused"));
    try (AwsAccess access = new AwsAccess(new Settings(login))) {
      S3Client s3 = access.s3();
      s3.createBucket(bucket -> bucket.bucket("lab"));
      s3.putObject(put -> put.bucket("lab").key("open/a b"), RequestBody.fromString("text"));
      String script =
          "mkdir /out/file; cp /in/file /out/file/copy; yes | head -c 9000000 > /out/file/big";

      tes.finish(
          tes.create(copying("s3://lab/open/a b", "s3://lab/open/out/", script)), "COMPLETE");
      s3.putObject(put -> put.bucket("lab").key("open/out/copy"), RequestBody.fromString("TEXT"));
      tes.finish(
          tes.create(
              copying(
                  "s3://lab/open/out",
                  work + "/back",
                  "cd /in/file; (cat copy; wc -l < big) > /out/file")),
          "COMPLETE");

      assertThat(work.resolve("back")).hasContent("TEXT4500000");
      assertThat(s3.headObject(head -> head.bucket("lab").key("open/out/big")).contentLength())
          .isEqualTo(9_000_000);
    }
  }

  @Test
  void aFileTravelsOnceHoweverManyTasksReadIt() throws Exception {
    byte[] random = new byte[1 << 20];
    new Random(1).nextBytes(random);
    Path shared = Files.write(work.resolve("shared"), random);
    tes.finish(
        tes.create(copying("", work + "/made", "head -c 1000000 /dev/urandom > /out/file")),
        "COMPLETE");
    long before = bytesSent();

    List<String> ids = new ArrayList<>();
    for (Path input : List.of(shared, shared, shared, work.resolve("made"))) {
      ids.add(
          tes.create(
              copying("" + input, work + "/size" + ids.size(), "wc -c < /in/file > /out/file")));
    }
    for (String id : ids) {
      tes.finish(id, "COMPLETE");
    }

    assertThat(work.resolve("size3")).hasContent("1000000");
    assertThat(bytesSent() - before).isBetween(1L << 20, 3L << 19);
  }

  private long bytesSent() {
    return blobs.getBlobContainerClient(azure.filesContainer()).listBlobs().stream()
        .mapToLong(blob -> blob.getProperties().getContentLength())
        .sum();
  }

  /** A task with /in/file from one URL and /out/file to another. An empty URL leaves that out. */
  private static String copying(String from, String to, String script) {
    return """
    {"inputs": [%s], "outputs": [%s], "executors": [{"image": "shell", "command": ["sh", "-c", "%s"]}]}
    """
        .formatted(
            from.isEmpty() ? "" : "{\"path\": \"/in/file\", \"url\": \"" + from + "\"}",
            to.isEmpty() ? "" : "{\"path\": \"/out/file\", \"url\": \"" + to + "\"}",
            script);
  }
}
