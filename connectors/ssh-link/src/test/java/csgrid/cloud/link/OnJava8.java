package csgrid.cloud.link;

import csgrid.cloud.link.attempt.LinkSettings;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.message.Messages;
import csgrid.cloud.protocol.message.Order;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.ssh.SshSettings;
import csgrid.cloud.ssh.SshTarget;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.object.FolderObjectStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs one assignment through the link. It is compiled again for Java 8, so keep to that. */
public final class OnJava8 {
  private OnJava8() {}

  /** Takes the order's file and the server's folder. The settings are system properties. */
  public static void main(String[] arguments) throws Exception {
    Settings settings = new Settings(System.getProperties());
    SshTarget target = SshSettings.read(settings);
    LinkSettings terms = LinkSettings.read(settings, Duration.ofSeconds(10));
    settings.check();
    CompletableFuture<Outcome> ended = new CompletableFuture<>();
    Path folder = Paths.get(arguments[1]);
    try (FileStore store =
            new FileStore(
                new FolderObjectStore(folder.resolve("files")),
                new FolderObjectStore(folder.resolve("results")));
        SshLink link =
            new SshLink(node -> Optional.of(target), new LinkStorage(store, folder), terms)) {
      link.listen(
          status ->
              status.attempts().stream()
                  .filter(news -> news.outcome() != null)
                  .forEach(news -> ended.complete(news.outcome())));
      byte[] order = Files.readAllBytes(Paths.get(arguments[0]));
      link.send("vm", Messages.decode(order, Order.class));
      ended.get(2, TimeUnit.MINUTES);
    }
    System.out.println("ran on Java " + System.getProperty("java.specification.version"));
  }
}
