package csgrid.cloud.server.service;

import csgrid.cloud.core.status.report.JoinedReport;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.api.status.ReportAnswer;
import csgrid.cloud.server.sga.Sga;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Joins the reports of a server's SGAs. That of a server with one SGA stays as it is. */
final class ReportJoiner {
  private ReportJoiner() {}

  static ReportAnswer report(List<Sga> sgas, Map<String, String> asked)
      throws IOException, ServiceException {
    Map<String, String> query = new HashMap<>(asked);
    String format = query.computeIfAbsent("format", key -> "json");
    Map<String, String> texts = new LinkedHashMap<>();
    List<String> gaps = new ArrayList<>();
    for (Sga sga : sgas) {
      String name = sga.identity().name();
      try {
        texts.put(name, sga.report(query));
      } catch (IllegalArgumentException e) {
        throw new ServiceException(Kind.INVALID, String.valueOf(e.getMessage()), e);
      } catch (IOException e) {
        gaps.add("The report leaves out " + name + ". " + e.getMessage());
      }
    }
    if (texts.isEmpty()) {
      throw new ServiceException(Kind.UNAVAILABLE, String.join("\n", gaps));
    }
    String text =
        sgas.size() == 1 ? texts.values().iterator().next() : JoinedReport.of(texts, format);
    return new ReportAnswer(text, gaps);
  }
}
