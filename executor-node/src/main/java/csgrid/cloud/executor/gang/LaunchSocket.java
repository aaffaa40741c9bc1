package csgrid.cloud.executor.gang;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/**
 * One call's connection. A frame is a kind's letter, a length and the bytes. The caller sends the
 * secret, the roster, the line and then input. The member sends output, and the exit code last. A
 * call that has pulses in place of a line only shows that the caller is still there.
 */
final class LaunchSocket {
  /** Linux's limit on one argument, and so on a line. */
  static final int LARGEST = 128 << 10;

  static final byte SECRET = 'S';
  static final byte ROSTER = 'R';
  static final byte TUNNEL_ROSTER = 'T';
  static final byte LINE = 'L';
  static final byte INPUT = 'I';
  static final byte INPUT_END = 'Z';
  static final byte OUTPUT = 'O';
  static final byte ERROR = 'E';
  static final byte PULSE = 'P';
  static final byte EXIT = 'X';

  /** As with ssh, the exit code of a launch that itself failed. */
  static final String FAILED = "255";

  private static final int HEADER_BYTES = 5;
  private static final int PIECE_BYTES = 32 << 10;

  @SuppressWarnings("ArrayRecordComponent") // Frames are passed on, never compared.
  record Frame(byte kind, byte[] bytes) {}

  private final Socket socket;
  private final DataInputStream in;

  LaunchSocket(Socket socket) throws IOException {
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    this.socket = socket;
    this.in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  synchronized void send(byte kind, byte[] bytes) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + bytes.length);
    socket.getOutputStream().write(frame.put(kind).putInt(bytes.length).put(bytes).array());
  }

  void send(byte kind, String text) throws IOException {
    send(kind, text.getBytes(UTF_8));
  }

  /** Sends what comes out of a pipe, until it is finished. */
  void sendAll(byte kind, FileChannel pipe) throws IOException {
    ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);
    while (pipe.read(piece.clear()) >= 0) {
      send(kind, Arrays.copyOf(piece.array(), piece.position()));
    }
  }

  Frame receive() throws IOException {
    byte kind = in.readByte();
    int length = in.readInt();
    if (length < 0 || length > LARGEST) {
      throw new IOException("the other side is not an executor");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new Frame(kind, bytes);
  }

  byte[] expect(byte kind) throws IOException {
    Frame frame = receive();
    if (frame.kind() != kind) {
      throw new IOException("the other side is not an executor");
    }
    return frame.bytes();
  }
}
