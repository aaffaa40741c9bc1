package csgrid.cloud.azure;

import com.azure.core.util.SharedExecutorService;
import reactor.core.scheduler.Schedulers;

/** The threads that the SDK shares among all its clients in one class loader. */
public final class SdkThreads {
  private SdkThreads() {}

  /** Ends them. Close every client first. They start again when next needed. */
  public static void stopAll() {
    Schedulers.shutdownNow();
    SharedExecutorService.getInstance().reset();
  }
}
