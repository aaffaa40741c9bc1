package csgrid.cloud.s3;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.local.aws.Seaweed;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@EnabledIf(Prerequisites.SEAWEED)
class SeaweedStoreTest extends S3Contract {
  private static Seaweed seaweed;
  private static AwsAccess access;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    seaweed = Seaweed.start(dir);
    access = new AwsAccess(new Settings(new SeaweedStoreTest().settings()));
    access.s3().createBucket(bucket -> bucket.bucket("files"));
  }

  @AfterAll
  static void stop() {
    access.close();
    seaweed.close();
  }

  @Override
  AwsAccess access() {
    return access;
  }

  @Override
  Properties settings() {
    Properties settings = seaweed.settings();
    settings.setProperty("aws_s3_bucket", "files");
    settings.setProperty("aws_s3_results_bucket", "never-made");
    return settings;
  }

  @Test
  void aMissingBucketIsNotListedAsAnEmptyOne() {
    assertThatThrownBy(() -> access.results().list("v1/", null, 10))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("never-made", "NoSuchBucket");
  }
}
