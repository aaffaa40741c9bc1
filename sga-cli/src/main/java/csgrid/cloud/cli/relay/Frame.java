package csgrid.cloud.cli.relay;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;

/** A server answers with frames. Each is one of these bytes, a length, and that many bytes. */
final class Frame {
  /** Comes alone and first, before anything is done. Without it the client does the work itself. */
  static final int TAKEN = 't';

  static final int STDOUT = 'o';
  static final int STDERR = 'e';

  /** The line to print if a signal ends the client. */
  static final int LAST_LINE = 'l';

  /** The last, with the exit code in decimal digits. */
  static final int EXIT = 'x';

  private Frame() {}

  static void write(int kind, byte[] content, DataOutputStream out) throws IOException {
    out.write(kind);
    writeBytes(content, out);
    out.flush();
  }

  static void writeBytes(byte[] content, DataOutputStream out) throws IOException {
    out.writeInt(content.length);
    out.write(content);
  }

  static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    byte[] content = in.readNBytes(Math.max(length, 0));
    if (content.length != length) {
      throw new EOFException();
    }
    return content;
  }
}
