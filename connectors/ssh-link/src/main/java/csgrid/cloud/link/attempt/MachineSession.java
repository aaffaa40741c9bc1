package csgrid.cloud.link.attempt;

import csgrid.cloud.core.status.logs.LiveLogs;
import csgrid.cloud.link.storage.LinkStorage;
import csgrid.cloud.protocol.message.AttemptStatus;
import csgrid.cloud.protocol.message.Task;
import csgrid.cloud.protocol.supervisor.HostView;
import csgrid.cloud.ssh.SshHost;
import csgrid.cloud.ssh.script.ShellScript;
import csgrid.cloud.ssh.trees.HostTrees;
import csgrid.cloud.ssh.trees.ResultFetcher;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** What the attempts on one machine share. */
public final class MachineSession {
  public static final ShellScript SCRIPT = new ShellScript(MachineSession.class, "machine.sh");

  /** The folder, in the machine's home, that holds the attempts' own. */
  static final String STATE = "./.sga";

  final HostTrees trees;
  final ResultFetcher results;
  public final SshHost host;
  final LinkStorage storage;
  final LinkSettings settings;
  final Consumer<AttemptStatus> news;

  /** Has an action that talks to the machine run on another thread. */
  final Consumer<Runnable> aside;

  /** Held while files go to the machine, so that what attempts have in common goes once. */
  final Lock sending = new ReentrantLock();

  final MappedInputs inputs = new MappedInputs();

  public MachineSession(
      SshHost host,
      LinkStorage storage,
      LinkSettings settings,
      Consumer<AttemptStatus> news,
      Consumer<Runnable> aside) {
    this.host = host;
    this.storage = storage;
    this.settings = settings;
    this.news = news;
    this.aside = aside;
    this.results = new ResultFetcher(host, storage.store, settings.logLimit());
    this.trees =
        new HostTrees(
            host, STATE + "/" + HostView.TREES, storage.store.trees(), "raise the pool's disk_gb");
  }

  /** Where a machine has an attempt's log. */
  public static String logOf(String attemptKey, LiveLogs.Stream stream) {
    return STATE + "/" + attemptKey + "/" + stream.name().toLowerCase(Locale.ROOT);
  }

  /** Calls a function of machine.sh. The action completes the sentence "Cannot ...". */
  String ask(String action, Object... words) throws IOException {
    return host.run(SCRIPT.with(words)).orThrow(action).stdoutText();
  }

  void sendImagesAndMounts(Task task) throws IOException, InterruptedException {
    sending.lockInterruptibly();
    try {
      for (String tree : task.sharedTrees()) {
        trees.sendShown(tree);
      }
    } finally {
      sending.unlock();
    }
  }
}
