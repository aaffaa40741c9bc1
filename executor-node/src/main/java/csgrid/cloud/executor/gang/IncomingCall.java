package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** Has the agent run one line, and carries its streams. It ends when the caller hangs up. */
final class IncomingCall {
  private static final long PULSE_MILLIS = 1000;

  private final ResourceScope scope;
  private final LaunchSocket wire;
  private final Pipes pipes;

  IncomingCall(ResourceScope scope, LaunchSocket wire, byte[] line, Path folder)
      throws IOException {
    this.scope = scope;
    this.wire = wire;
    this.pipes = Pipes.makeFolder(scope, folder, "in", "out", "err", "exit", "leash");
    GangFolder.permit(Files.write(folder.resolve("line"), line), "rw-r--r--");
  }

  void run(ResourceScope.Work ringAgent) throws IOException, InterruptedException {
    FileChannel leash = pipes.bothEnds("leash");
    ringAgent.run();
    scope.start(this::feed);
    scope.start(this::pulse);
    CountDownLatch out = scope.start(() -> wire.sendAll(LaunchSocket.OUTPUT, pipes.reader("out")));
    CountDownLatch err = scope.start(() -> wire.sendAll(LaunchSocket.ERROR, pipes.reader("err")));
    ByteBuffer said = ByteBuffer.allocate(8);
    pipes.reader("exit").read(said);
    String code = new String(said.array(), 0, said.position(), UTF_8).strip();
    if (code.matches("\\d{1,3}")) {
      out.await();
      err.await();
      Pipes.write(leash, "\n");
    } else {
      wire.send(
          LaunchSocket.ERROR,
          "launch: the shell that watches the command was killed, or the node is at its process"
              + " limit\n");
      code = LaunchSocket.FAILED;
    }
    // The caller closes first. With input unread, a close here would lose the output on its way.
    wire.send(LaunchSocket.EXIT, code);
  }

  private void feed() throws IOException {
    boolean wanted = true;
    FileChannel in = pipes.writer("in");
    while (true) {
      LaunchSocket.Frame frame = wire.receive();
      if (frame.kind() == LaunchSocket.INPUT_END) {
        in.close();
      } else if (wanted) {
        wanted = Pipes.offer(in, frame.bytes());
      }
    }
  }

  /** While the command leaves its input unread, only a write can show that the caller has gone. */
  private void pulse() throws IOException, InterruptedException {
    while (true) {
      Thread.sleep(PULSE_MILLIS);
      wire.send(LaunchSocket.PULSE, "");
    }
  }
}
