package csgrid.cloud.link;

import csgrid.cloud.core.Threads;
import csgrid.cloud.core.elastic.MachineProvider;
import csgrid.cloud.core.model.Pool;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Joins a provider to the link: a machine counts as made once it answers over SSH. */
public final class LinkedMachines implements MachineProvider, AutoCloseable {
  /** It gives up a little before the scheduler would, since it can say why. */
  private static final double SHARE_OF_BOOT_TIMEOUT = 0.9;

  private final Threads threads = new Threads("boots", 1);
  private final MachineProvider provider;
  private final SshLink link;
  private final long patienceMillis;

  public LinkedMachines(MachineProvider provider, SshLink link, long bootTimeoutMillis) {
    this.provider = provider;
    this.link = link;
    this.patienceMillis = (long) (SHARE_OF_BOOT_TIMEOUT * bootTimeoutMillis);
  }

  @Override
  public CompletableFuture<Void> create(String name, Pool pool, String tenant) {
    long began = System.nanoTime();
    return provider.create(name, pool, tenant).thenCompose(made -> firstAnswer(name, began));
  }

  @Override
  public CompletableFuture<Set<String>> list() {
    return provider.list();
  }

  @Override
  public CompletableFuture<Boolean> exists(String name) {
    return provider.exists(name);
  }

  @Override
  public CompletableFuture<Void> delete(String name) {
    link.forget(name);
    // An order that was still on its way may have had the machine watched again.
    return provider.delete(name).thenRun(() -> link.forget(name));
  }

  @Override
  public void close() {
    threads.end();
  }

  private CompletableFuture<Void> firstAnswer(String name, long beganNanos) {
    RemoteNode node;
    try {
      node = link.watch(name);
    } catch (IOException e) {
      throw new CompletionException(e);
    }
    threads.runAfter(
        patienceMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos),
        () ->
            node.firstAnswer.completeExceptionally(
                new IOException(
                    "It did not answer over SSH within sga_boot_timeout: " + node.trouble())));
    return node.firstAnswer;
  }
}
