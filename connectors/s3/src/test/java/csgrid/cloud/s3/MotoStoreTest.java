package csgrid.cloud.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.Trees;
import csgrid.cloud.store.object.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@EnabledIf(Prerequisites.MOTO)
class MotoStoreTest extends S3Contract {
  private static LocalAws aws;
  private static AwsAccess access;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    aws = LocalAws.start(dir, null, Duration.ZERO);
    access = new AwsAccess(new Settings(aws.settings()));
  }

  @AfterAll
  static void stop() {
    access.close();
    aws.close();
  }

  @Override
  AwsAccess access() {
    return access;
  }

  @Override
  Properties settings() {
    return aws.settings();
  }

  @Test
  void aNodeCannotListAndStillFindsThatAnObjectIsMissing() throws Exception {
    try (AwsAccess node = AwsAccess.ofNode(new Settings(aws.settingsAsNode()))) {
      for (ObjectStore bucket : List.of(node.files(), node.results())) {
        assertThatThrownBy(() -> bucket.list("", null, 1)).hasMessageContaining("403");
        assertThat(bucket.head("v1/none")).isEmpty();
        assertThat(bucket.read("v1/none", 0, 1)).isEmpty();
      }
    }
    try (AwsAccess unaware = new AwsAccess(new Settings(aws.settingsAsNode()))) {
      assertThatThrownBy(() -> unaware.files().head("v1/none")).hasMessageContaining("403");
    }
  }

  @Test
  void aMachinesRoleCanStoreResultsAndOutputButCannotWriteFiles() throws IOException {
    try (AwsAccess node = AwsAccess.ofNode(new Settings(aws.settingsAsNode()))) {
      byte[] large = Trees.random(1, 100_000);
      String etag = node.results().createLog("output", Map.of(), null).orElseThrow();

      assertThat(node.results().append("output", large, etag, 0)).isPresent();
      assertThat(node.results().putIfAbsent("content", large)).isTrue();
      assertThat(node.results().refresh("content")).isTrue();
      String tag = node.results().head("content").orElseThrow().etag();
      assertThatThrownBy(() -> node.results().delete("content", tag)).hasMessageContaining("403");
      assertThatThrownBy(() -> node.files().put("a", large)).hasMessageContaining("403");
    }
  }

  @Test
  void aSmallAppendIsOneRequest() throws IOException {
    String etag = access.files().createLog("log", Map.of(), null).orElseThrow();
    long before = aws.storageRequests();

    access.files().append("log", new byte[100], etag, 0).orElseThrow();
    access.files().read("log", 99, 1000).orElseThrow();

    assertThat(aws.storageRequests() - before).isEqualTo(2);
  }
}
