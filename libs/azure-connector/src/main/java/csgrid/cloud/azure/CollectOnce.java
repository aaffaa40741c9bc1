package csgrid.cloud.azure;

import com.azure.storage.blob.BlobServiceClient;
import csgrid.cloud.azure.blob.BlobObjectStore;
import csgrid.cloud.protocol.settings.Settings;
import csgrid.cloud.protocol.settings.SettingsException;
import csgrid.cloud.protocol.store.CollectionReport;
import csgrid.cloud.protocol.store.CollectionRules;
import csgrid.cloud.protocol.store.Collector;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Properties;

/** The body of {@code sga gc}, which calls it by name from another class loader. */
public final class CollectOnce {
  private CollectOnce() {}

  /**
   * Collects the containers that the settings name, and prints the report.
   *
   * @throws IOException also if the report holds problems
   */
  public static void run(Properties properties, boolean dryRun, PrintStream out)
      throws IOException, SettingsException {
    Settings settings = new Settings(properties);
    CollectionRules rules = CollectionRules.read(settings);
    try (AzureAccess access = new AzureAccess(settings)) {
      settings.check();
      BlobServiceClient blobs = access.blobService().buildClient();
      CollectionReport report =
          new Collector(
                  new BlobObjectStore(blobs.getBlobContainerClient(access.filesContainer())),
                  new BlobObjectStore(blobs.getBlobContainerClient(access.resultsContainer())),
                  access.filesContainer(),
                  rules)
              .collect(dryRun);
      out.println(
          "Retention: "
              + settings
                  .text(CollectionRules.RETENTION)
                  .orElse(CollectionRules.RETENTION.defaultText()));
      out.println(report.describe());
      if (!report.problems().isEmpty()) {
        throw new IOException(String.join("\n", report.problems()));
      }
    } finally {
      SdkThreads.stopAll();
    }
  }
}
