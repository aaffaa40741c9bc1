package csgrid.cloud.cli.common;

/** A line that a client prints only if a signal ends it, to say what became of its work. */
public final class SignalNotice implements AutoCloseable {
  private final Terminal terminal;

  public SignalNotice(Terminal terminal, String line) {
    this.terminal = terminal;
    terminal.lastLine().accept(line);
  }

  @Override
  public void close() {
    terminal.lastLine().accept("");
  }
}
