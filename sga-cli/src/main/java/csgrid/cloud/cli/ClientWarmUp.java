package csgrid.cloud.cli;

import csgrid.cloud.server.api.Accepted;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandPage;
import csgrid.cloud.server.api.CommandQuery;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Tally;
import csgrid.cloud.server.api.TallyRequest;
import csgrid.cloud.server.api.bodies.SubmitRequest;
import csgrid.cloud.server.client.ServerAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.util.List;

/**
 * Readies JSON and HTTP on other cores while the options are read. Each of the three takes about a
 * quarter of a client's life, nearly all of it on first use.
 */
final class ClientWarmUp {
  private ClientWarmUp() {}

  static void begin() {
    start(ClientWarmUp::prepareRequests);
    start(ClientWarmUp::prepareAnswers);
  }

  /** In the order in which {@code sga submit --wait} needs them. */
  private static void prepareRequests() {
    ApiJson.MAPPER.readerFor(ServerAddress.class);
    for (Class<?> type :
        List.of(SubmitRequest.class, CommandSpec.class, TallyRequest.class, CommandQuery.class)) {
      ApiJson.MAPPER.writerFor(type);
    }
  }

  static void prepareAnswers() {
    try {
      // It connects to nothing.
      URI.create("http://" + ServerAddress.HOST).toURL().openConnection(Proxy.NO_PROXY);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (Class<?> type : List.of(Accepted.class, Tally.class, CommandPage.class)) {
      ApiJson.MAPPER.readerFor(type);
    }
  }

  private static void start(Runnable work) {
    Thread thread = new Thread(work, "sga-warm-up");
    thread.setDaemon(true);
    thread.start();
  }
}
