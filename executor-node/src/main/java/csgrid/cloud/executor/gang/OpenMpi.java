package csgrid.cloud.executor.gang;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The environment in which a plain {@code mpirun --hostfile "$SGA_HOSTFILE"} works. */
final class OpenMpi {
  private static final String MCA = "OMPI_MCA_";

  private OpenMpi() {}

  static Map<String, String> defaults(String launch, Optional<String> subnet) {
    Map<String, String> defaults = new HashMap<>();
    defaults.put(MCA + "plm_rsh_agent", launch);
    // Only the first node may launch.
    defaults.put(MCA + "plm_rsh_no_tree_spawn", "1");
    // A daemon that stays attached shows its errors, and ends when mpirun is killed.
    defaults.put(MCA + "orte_leave_session_attached", "1");
    // A node is known by its name alone, even where several have one address.
    defaults.put(MCA + "if_base_do_not_resolve", "1");
    defaults.put(MCA + "orte_keep_fqdn_hostnames", "1");
    defaults.put(MCA + "regx", "naive");
    // Other commands may share the machine, and would all be bound to its first cores.
    defaults.put(MCA + "hwloc_base_binding_policy", "none");
    // It needs a right to trace processes, which a command may lack.
    defaults.put(MCA + "btl_vader_single_copy_mechanism", "none");
    // The commands' user has no login shell to learn the remote syntax from.
    defaults.put("SHELL", "/bin/sh");
    if (subnet.isPresent()) {
      defaults.put(MCA + "oob_tcp_if_include", subnet.get());
      defaults.put(MCA + "btl_tcp_if_include", subnet.get());
    }
    return defaults;
  }

  /** Open MPI takes only IPv4 ranges. */
  static Optional<String> subnet(InetAddress address) throws IOException {
    if (!(address instanceof Inet4Address)) {
      return Optional.empty();
    }
    NetworkInterface card = NetworkInterface.getByInetAddress(address);
    if (card == null) {
      return Optional.empty();
    }
    return card.getInterfaceAddresses().stream()
        .filter(candidate -> candidate.getAddress().equals(address))
        .map(InterfaceAddress::getNetworkPrefixLength)
        .filter(bits -> bits < Integer.SIZE)
        .map(bits -> Contact.text(address) + "/" + bits)
        .findFirst();
  }
}
