package csgrid.cloud.executor.attempt;

import csgrid.cloud.executor.process.CommandProcess;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.protocol.message.ImmutableOutcome;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Outcome.Reason;
import csgrid.cloud.store.content.LocalFiles;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Gathers an attempt's outcome as its facts become known. */
final class OutcomeDraft {
  private static final int DETAIL_LIMIT = 2000;

  private final ImmutableOutcome.Builder facts = ImmutableOutcome.builder();
  private final List<String> remarks = new ArrayList<>();

  ImmutableOutcome.Builder facts() {
    return facts;
  }

  /** Adds a sentence to the detail. An empty one is passed over. */
  void remark(String sentence) {
    if (!sentence.isEmpty()) {
      remarks.add(sentence);
    }
  }

  Outcome end(Reason reason) {
    return facts.reason(reason).detail(shortened(String.join(" ", remarks))).build();
  }

  /** The step is what the attempt could not do, as in "fetch the command's files". */
  Outcome failure(String step, Exception cause) {
    String detail = "Cannot " + step + ": " + FileFaults.describe(cause);
    return facts.reason(blame(cause)).detail(shortened(detail)).build();
  }

  Outcome abandoned() {
    return facts
        .reason(Reason.NODE_FAULT)
        .detail("The executor was stopped before the attempt ended.")
        .build();
  }

  /** The cause is often at the end, after a long path. */
  private static String shortened(String detail) {
    int half = DETAIL_LIMIT / 2;
    return detail.length() <= DETAIL_LIMIT
        ? detail
        : detail.substring(0, half) + "..." + detail.substring(detail.length() - half);
  }

  private static Reason blame(Exception cause) {
    boolean sameOnAnyNode =
        cause instanceof StoreException
            || cause instanceof CommandProcess.NotStartedException
            || cause instanceof IllegalArgumentException
            || (cause instanceof IOException fault && LocalFiles.isTooLong(fault));
    return sameOnAnyNode ? Reason.FAILED : Reason.NODE_FAULT;
  }
}
