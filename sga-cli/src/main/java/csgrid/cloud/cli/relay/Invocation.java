package csgrid.cloud.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * What a client sends: its words, and the facts of its process that they depend on.
 *
 * @param dir the value of {@code --dir} by which it chose this server, or empty
 * @param live whether its standard error is a screen
 */
record Invocation(List<String> words, String workingFolder, String dir, int umask, boolean live) {
  /** Stands for the Java and the jars in use. bin/sga sets it. */
  private static final String BUILD = System.getProperty("sga.build", "");

  void writeTo(DataOutputStream out) throws IOException {
    out.writeUTF(BUILD);
    out.writeInt(words.size());
    for (String word : words) {
      Frame.writeBytes(word.getBytes(UTF_8), out);
    }
    out.writeUTF(workingFolder);
    out.writeUTF(dir);
    out.writeInt(umask);
    out.writeBoolean(live);
    out.flush();
  }

  /** Fails for a client of another build, whose words and framing may mean something else. */
  static Invocation read(DataInputStream in) throws IOException {
    if (!in.readUTF().equals(BUILD)) {
      throw new IOException("The client is of another build");
    }
    List<String> words = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      words.add(new String(Frame.readBytes(in), UTF_8));
    }
    return new Invocation(words, in.readUTF(), in.readUTF(), in.readInt(), in.readBoolean());
  }
}
