package csgrid.cloud.executor.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.store.InMemoryObjectStore;
import csgrid.cloud.store.result.ChangeSet;
import csgrid.cloud.store.result.EncodedResult;
import csgrid.cloud.store.result.Results;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ResultBundlerTest {
  private final InMemoryObjectStore container = new InMemoryObjectStore();
  private final ResultBundler writer =
      new ResultBundler(
          new Results(container), new StoreRetry(Duration.ofMillis(1)), Duration.ofDays(1));

  @Test
  void withNoBacklogOrNoGroupAResultLeavesAtOnce() throws Exception {
    save("g--1", 0).get();
    save("alone", 50).get();

    assertThat(container.names("/results/")).hasSize(2);
  }

  @Test
  void underABacklogResultsShareOneRequestAndAreAllFound() throws Exception {
    for (FutureTask<Object> saved : saveFive()) {
      saved.get();
    }

    assertThat(container.requests()).hasSize(1);
    List<String> keys = List.of("g--0", "g--1", "g--2", "g--3", "g--4", "g--5");
    assertThat(new Results(container).loadInterrupted(keys)).hasSize(5).doesNotContainKey("g--5");
    Results server = new Results(container);
    for (String key : keys.subList(0, 5)) {
      assertThat(server.load(key).orElseThrow().outcomeJson()).asString().isEqualTo(key);
    }
    assertThat(server.load("g--5")).isEmpty();
  }

  @Test
  void noneCountsAsStoredIfTheirRequestFails() throws IOException {
    container.beforeEachRequest(
        (operation, name) -> {
          throw new IOException("no route");
        });

    for (FutureTask<Object> saved : saveFive()) {
      assertThatThrownBy(saved::get).hasMessageContaining("no route");
    }
  }

  private List<FutureTask<Object>> saveFive() throws IOException {
    List<FutureTask<Object>> saves = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      saves.add(save("g--" + i, 5));
    }
    return saves;
  }

  private FutureTask<Object> save(String key, int backlog) throws IOException {
    EncodedResult result = EncodedResult.of(key, key.getBytes(UTF_8), ChangeSet.empty());
    FutureTask<Object> task =
        new FutureTask<>(
            () -> {
              writer.save(result, () -> backlog);
              return key;
            });
    new Thread(task).start();
    return task;
  }
}
