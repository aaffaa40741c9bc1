package csgrid.cloud.cli.users;

import static java.util.Objects.requireNonNull;

import csgrid.cloud.server.api.Selection;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.bodies.Webhook;
import csgrid.cloud.server.client.Connection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option {@code --webhook} of {@code sga submit}. */
public final class WebhookOption {
  @Option(
      names = "--webhook",
      paramLabel = "URL",
      description =
          "Have the server post to this URL when all have ended. It must be an allowed one.")
  @Nullable String url;

  /** Fails if the server would not call it, so that nothing runs in vain. */
  public void check(Connection server) throws ServiceException {
    if (url != null) {
      server.addWebhook(new Webhook(url, null));
    }
  }

  /** Call it once all are submitted, since a sweep may run dry while more are on their way. */
  public void register(Connection server, Selection submitted) throws ServiceException {
    if (url != null) {
      for (String id : requireNonNull(submitted.ids())) {
        server.addWebhook(new Webhook(url, id));
      }
    }
  }
}
