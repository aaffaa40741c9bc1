package csgrid.cloud.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import csgrid.cloud.executor.process.CommandGroups;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Runs the named test classes or methods for {@code cgroups-v2/run}, whose guest is too slow for
 * Maven.
 */
final class GuestRunner implements TestExecutionListener {
  private GuestRunner() {}

  public static void main(String[] classes) throws IOException {
    // As an executor does at its start, while it is still alone in its cgroup.
    CommandGroups.open();
    System.out.print(Files.readString(Path.of("/proc/self/cgroup")));
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    for (String name : classes) {
      String whole = "csgrid.cloud.executor." + name;
      request.selectors(
          name.contains("#")
              ? DiscoverySelectors.selectMethod(whole)
              : DiscoverySelectors.selectClass(whole));
    }
    SummaryGeneratingListener totals = new SummaryGeneratingListener();
    LauncherFactory.create().execute(request.build(), totals, new GuestRunner());
    TestExecutionSummary summary = totals.getSummary();
    summary.printTo(new PrintWriter(System.out, true, UTF_8));
    boolean passed =
        summary.getTotalFailureCount() == 0
            && summary.getTestsFoundCount() > 0
            && summary.getTestsSucceededCount() == summary.getTestsFoundCount();
    System.exit(passed ? 0 : 1);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    System.out.println(result.getStatus() + " " + test.getLegacyReportingName());
    result.getThrowable().ifPresent(System.out::println);
  }
}
