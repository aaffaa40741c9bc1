package csgrid.cloud.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.ObjectStoreContract;
import csgrid.cloud.store.Trees;
import csgrid.cloud.store.object.ListedObject;
import csgrid.cloud.store.object.ObjectStore;
import csgrid.cloud.store.object.Pages;
import csgrid.cloud.store.object.SegmentedLogs;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** What any S3 service must give the store, beyond what every container does. */
abstract class S3Contract extends ObjectStoreContract {
  private static final byte[] LARGE = Trees.random(1, 100_000);

  /** Whose files bucket the test may empty. */
  abstract AwsAccess access();

  abstract Properties settings();

  @Override
  protected ObjectStore newStore() throws IOException {
    for (ListedObject object : Pages.all(access().files(), "")) {
      access().s3().deleteObject(it -> it.bucket(access().filesBucket()).key(object.name()));
    }
    return another();
  }

  /** The same bucket, as another process sees it. It sends digests, as it would over HTTPS. */
  private ObjectStore another() {
    return new SegmentedLogs(new S3Bucket(access()::s3, access().filesBucket(), false, true));
  }

  @Test
  void aLogOfSeveralSegmentsIsReadAnywhereAndItsOldSegmentsGoOnceItIsReplaced() throws IOException {
    ObjectStore store = another();
    byte[] all = Trees.random(2, 200_000);
    String etag = store.createLog("logs/a", Map.of("generation", "one"), null).orElseThrow();
    for (int done = 0; done < all.length; done += 40_000) {
      byte[] some = Arrays.copyOfRange(all, done, done + 40_000);
      etag = another().append("logs/a", some, etag, done).orElseThrow();
    }
    assertThat(store.copy("logs/a", etag, "copy", null)).isTrue();
    assertThat(another().read("logs/a", 70_000, 100_000).orElseThrow().bytes())
        .isEqualTo(Arrays.copyOfRange(all, 70_000, 170_000));

    store.createLog("logs/a", Map.of(), etag);
    store.dropLeftovers(Instant.EPOCH);
    assertThat(Pages.all(store, "v1/segments/")).hasSize(3);
    store.dropLeftovers(Instant.MAX);
    assertThat(Pages.all(store, "v1/segments/")).hasSize(1);
    assertThat(another().read("copy", 0, 1 << 20).orElseThrow().bytes()).isEqualTo(all);
  }

  @Test
  void aRefreshThatMeetsADeletersNoticeChangesTheEtag() throws IOException {
    ObjectStore store = another();
    store.put("large", LARGE);
    String checked = store.head("large").orElseThrow().etag();
    store.put("v1/deleting/large", new byte[0]);

    assertThat(store.refresh("large")).isTrue();

    assertThat(store.delete("large", checked)).isFalse();
    assertThat(store.read("large", 0, 1 << 20).orElseThrow().bytes()).isEqualTo(LARGE);
  }

  @Test
  void aWrongKeyIsAFaultThatDoesNotQuoteIt() {
    Properties wrong = settings();
    wrong.setProperty("aws_secret_access_key", "not-the-secret");
    try (AwsAccess refused = new AwsAccess(new Settings(wrong))) {
      assertThatThrownBy(() -> refused.files().putIfAbsent("a", new byte[1]))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("403", "credential")
          .hasMessageNotContaining("not-the-secret");
    }
  }
}
