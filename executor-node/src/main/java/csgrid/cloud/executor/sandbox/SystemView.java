package csgrid.cloud.executor.sandbox;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The bubblewrap arguments that show a command the machine's programs, read-only. */
final class SystemView {
  private static final List<Path> FOLDERS =
      Stream.of("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/opt")
          .map(Path::of)
          .toList();

  /** What programs need of /etc: libraries, names, time, certificates and language run-times. */
  private static final String ETC =
      "{alternatives,ld.so.*,passwd,group,nsswitch.conf,host.conf,gai.conf,"
          + "services,protocols,localtime,timezone,os-release,locale.alias,mime.types,magic,fonts,"
          + "terminfo,crypto-policies,java*,python*,perl,R,octave*,openmpi,ImageMagick*,texmf}";

  /** Named one by one, because private keys lie beside them. */
  private static final List<Path> CERTIFICATES =
      Stream.of("/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/pki/tls/certs")
          .map(Path::of)
          .toList();

  private static final List<Path> NETWORK_NAMES =
      List.of(Path.of("/etc/hosts"), Path.of("/etc/resolv.conf"));

  private final List<Path> shown = new ArrayList<>();
  private final List<Path> masked = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();

  SystemView(List<Path> hidden, boolean network) throws IOException {
    for (Path folder : FOLDERS) {
      if (Files.isSymbolicLink(folder) && folder.toFile().getCanonicalPath().startsWith("/usr/")) {
        arguments.addAll(
            List.of("--symlink", Files.readSymbolicLink(folder).toString(), folder.toString()));
      } else {
        show(folder, hidden);
      }
    }
    try (DirectoryStream<Path> needed = Files.newDirectoryStream(Path.of("/etc"), ETC)) {
      for (Path path : needed) {
        show(path, hidden);
      }
    }
    for (Path path : CERTIFICATES) {
      show(path, hidden);
    }
    if (network) {
      for (Path path : NETWORK_NAMES) {
        show(path, hidden);
      }
    }
  }

  List<String> arguments() {
    List<String> all = new ArrayList<>(arguments);
    for (Path secret : masked) {
      // One that has since been deleted has no mount point, and would fail every command.
      if (Files.isDirectory(secret)) {
        all.addAll(List.of("--tmpfs", secret.toString()));
      } else if (Files.exists(secret)) {
        all.addAll(List.of("--ro-bind", "/dev/null", secret.toString()));
      }
    }
    return all;
  }

  /** Left to itself, bubblewrap makes a mount's parents such that only root may pass them. */
  static List<String> mount(String option, Path source, Path target) {
    String parent = target.resolve("..").normalize().toString();
    return List.of("--dir", parent, option, source.toString(), target.toString());
  }

  boolean shows(Path path) {
    return shown.stream().anyMatch(path::startsWith);
  }

  private void show(Path path, List<Path> hidden) throws IOException {
    if (!Files.exists(path)) {
      return;
    }
    shown.add(path);
    arguments.addAll(mount("--ro-bind-try", path, path));
    Path real = path.toRealPath();
    for (Path secret : hidden) {
      if (Files.exists(secret) && secret.toRealPath().startsWith(real)) {
        Path inside = path.resolve(real.relativize(secret.toRealPath()));
        if (masked.stream().noneMatch(inside::startsWith)) {
          masked.add(inside);
        }
      }
    }
  }
}
