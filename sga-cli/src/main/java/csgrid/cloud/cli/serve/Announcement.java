package csgrid.cloud.cli.serve;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.server.api.status.SgaInfo;
import csgrid.cloud.server.http.Listeners;
import csgrid.cloud.server.tls.ServerCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code sga serve} prints once it is ready. */
final class Announcement {
  private static final int READ_BY_OTHERS = 0044;

  private Announcement() {}

  static void print(
      Path folder,
      Listeners listeners,
      List<SgaInfo> sgas,
      @Nullable String manager,
      JsonOption json) {
    boolean mayShowToken = !outputIsALog();
    ObjectNode ready = JsonOption.document().put("dir", folder.toString());
    ready.put("pid", ProcessHandle.current().pid()).put("url", listeners.url());
    ready.put("console_link", mayShowToken ? listeners.ownersLink() : null);
    ServerCertificate certificate = listeners.certificate().orElse(null);
    ready.put("certificate", certificate == null ? null : certificate.file().toString());
    ready.put("pin", certificate == null ? null : certificate.pin());
    ready.put("status_url", sgas.get(0).statusUrl());
    ArrayNode described = ready.put("manager", manager).putArray("sgas");
    List<String> lines = new ArrayList<>(List.of("Folder: " + folder));
    lines.add("Console: " + (mayShowToken ? listeners.ownersLink() : listeners.url() + "/"));
    if (certificate != null) {
      lines.add("Certificate: " + certificate.file() + ", with the pin " + certificate.pin());
    }
    for (SgaInfo sga : sgas) {
      String link = mayShowToken ? sga.statusLink() : null;
      described
          .addObject()
          .put("name", sga.name())
          .put("status_url", sga.statusUrl())
          .put("status_link", link);
      if (sga.statusUrl() != null) {
        String whose = sgas.size() > 1 ? " of " + sga.name() : "";
        lines.add("Status page" + whose + ": " + requireNonNullElse(link, sga.statusUrl()));
      }
    }
    if (!mayShowToken) {
      lines.add("The page asks for a token. 'sga status' prints a link that holds it.");
    }
    if (manager != null) {
      lines.add("Manager: " + manager);
    }
    lines.add("ready");
    json.print(ready, lines);
  }

  /** A file is, and so is what others may read, such as the socket of the system's journal. */
  private static boolean outputIsALog() {
    Path output = Path.of("/dev/stdout");
    try {
      return Files.isRegularFile(output)
          || ((int) Files.getAttribute(output, "unix:mode") & READ_BY_OTHERS) != 0;
    } catch (IOException unknown) {
      return true;
    }
  }
}
