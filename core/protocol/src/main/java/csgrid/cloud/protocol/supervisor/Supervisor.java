package csgrid.cloud.protocol.supervisor;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;

/** The script that reads an {@link Invocation} and prints an {@link ExitRecord}. */
public final class Supervisor {
  private Supervisor() {}

  /** The script's text. The first lines of supervisor.sh say how to call it. */
  public static byte[] script() {
    ByteArrayOutputStream script = new ByteArrayOutputStream();
    for (String part : Arrays.asList("view.sh", "supervisor.sh")) {
      try {
        IOUtils.copy(requireNonNull(Supervisor.class.getResource(part)), script);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return script.toByteArray();
  }
}
