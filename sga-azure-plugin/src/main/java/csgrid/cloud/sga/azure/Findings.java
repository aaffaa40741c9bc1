package csgrid.cloud.sga.azure;

import csgrid.cloud.azure.machine.ManagementReader.RefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@code sga doctor} is told, in order. For one thread. */
final class Findings {
  /** A check that reads from Resource Manager. */
  interface Reading {
    void run() throws IOException;
  }

  private final List<Map<String, String>> all = new ArrayList<>();

  List<Map<String, String>> all() {
    return all;
  }

  void ok(String check, String detail) {
    add(check, "ok", detail, "");
  }

  /** Adds an ok if the check has nothing else to its name. */
  void otherwiseOk(String check, String detail) {
    if (all.stream().noneMatch(finding -> check.equals(finding.get("check")))) {
      ok(check, detail);
    }
  }

  void warn(String check, String detail, String fix) {
    add(check, "warning", detail, fix);
  }

  void skip(String check, String detail, String fix) {
    add(check, "skipped", detail, fix);
  }

  void fail(String check, String detail, String fix) {
    add(check, "failed", detail, fix);
  }

  /** An SGA needs no right to read these things, so the lack of one is not a failure. */
  void read(String check, String subject, String fix, Reading reading) {
    try {
      reading.run();
    } catch (IOException e) {
      if (e instanceof RefusedException && ((RefusedException) e).isForbidden()) {
        skip(
            check,
            "The server may not read " + subject + ". " + e.getMessage(),
            "To have it checked, give the server the roles of deploy/azure/main.bicep");
      } else if (e instanceof RefusedException && ((RefusedException) e).isNotFound()) {
        fail(check, "Azure does not have " + subject, fix);
      } else {
        fail(check, "Cannot read " + subject + ". " + e.getMessage(), fix);
      }
    }
  }

  private void add(String check, String status, String detail, String fix) {
    Map<String, String> finding = new HashMap<>();
    finding.put("check", check);
    finding.put("status", status);
    finding.put("detail", detail);
    finding.put("fix", fix);
    all.add(finding);
  }
}
