package csgrid.cloud.server.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeliveryRetriesTest {
  private final InMemoryObjectStore files = new InMemoryObjectStore();
  private final FileStore store = new FileStore(files, new InMemoryObjectStore());
  private final DeliveryRetries retries =
      new DeliveryRetries(name -> Optional.of(store), Duration.ofNanos(20_000));
  private int tries;

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aStoreThatIsOutOfReachIsWaitedForHoweverManyTriesThatTakes() throws IOException {
    files.beforeEachRequest(
        (operation, name) -> {
          if (tries < 100) {
            throw new IOException("no route");
          }
        });

    String answer = retries.call(List.of("sga"), () -> ++tries <= 100 ? fail("no route") : "read");

    assertThat(answer).isEqualTo("read");
  }

  @Test
  void aFailureThatLastsWhileTheStoreAnswersIsGivenUpWithItsCause() {
    assertThatThrownBy(() -> retries.call(List.of("sga"), () -> fail("try " + ++tries)))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("try 18");
  }

  private static String fail(String cause) throws IOException {
    throw new IOException(cause);
  }
}
