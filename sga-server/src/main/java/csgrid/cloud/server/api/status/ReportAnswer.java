package csgrid.cloud.server.api.status;

import java.util.List;

/** The report of all SGAs in the format asked for, and a warning for each that it leaves out. */
public record ReportAnswer(String text, List<String> warnings) {}
