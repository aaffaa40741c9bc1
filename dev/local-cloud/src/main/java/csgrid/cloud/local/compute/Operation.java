package csgrid.cloud.local.compute;

import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A create or a delete that a client can poll. Its first ending is final. */
final class Operation {
  private final String id = UUID.randomUUID().toString();
  private final CountDownLatch ended = new CountDownLatch(1);
  private String status = "InProgress";
  private Map<String, String> error = Map.of();

  String id() {
    return id;
  }

  synchronized boolean isRunning() {
    return status.equals("InProgress");
  }

  synchronized String status() {
    return status;
  }

  /** Returns whether it has succeeded by the end of this wait. */
  boolean awaitSuccess(Duration limit) {
    try {
      return ended.await(limit.toMillis(), TimeUnit.MILLISECONDS) && status().equals("Succeeded");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  void succeed() {
    end("Succeeded", Map.of());
  }

  void fail(ApiException cause) {
    end("Failed", cause.error());
  }

  void cancel() {
    end("Canceled", Map.of("code", "OperationPreempted", "message", "The machine was deleted"));
  }

  synchronized Map<String, Object> describe() {
    return error.isEmpty()
        ? Map.of("name", id, "status", status)
        : Map.of("name", id, "status", status, "error", error);
  }

  private synchronized void end(String ending, Map<String, String> cause) {
    if (isRunning()) {
      status = ending;
      error = cause;
      ended.countDown();
    }
  }
}
