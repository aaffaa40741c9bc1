package csgrid.cloud.executor.sandbox;

import csgrid.cloud.executor.network.MemberAddresses;
import csgrid.cloud.executor.network.Tunnel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What the sandbox of a command that spans nodes shows and reaches.
 *
 * @param node its host name
 * @param folder shown read-only at {@link #PATH}
 * @param notices a folder in that one, which the command may write
 * @param hosts its /etc/hosts
 * @param tunnel its network. Without one it has the machine's, and is kept to the addresses
 */
public record MemberView(
    String node,
    Path folder,
    Path notices,
    Path hosts,
    @Nullable Tunnel tunnel,
    MemberAddresses addresses) {
  /** The scripts in that folder name it too. */
  public static final Path PATH = Path.of("/run/sga");
}
