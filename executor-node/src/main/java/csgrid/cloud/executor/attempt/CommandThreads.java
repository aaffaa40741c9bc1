package csgrid.cloud.executor.attempt;

import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.slf4j.MDC;

/** Threads whose log lines name a command. */
record CommandThreads(String commandId, Executor threads) implements Executor {
  private static final String COMMAND = "command";

  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  CommandThreads {
    commandId = CONTROL.matcher(commandId).replaceAll("?");
  }

  @Override
  public void execute(Runnable task) {
    threads.execute(
        () -> {
          MDC.put(COMMAND, commandId);
          try {
            task.run();
          } finally {
            MDC.remove(COMMAND);
          }
        });
  }
}
