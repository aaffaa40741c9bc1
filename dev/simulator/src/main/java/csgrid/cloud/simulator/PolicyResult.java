package csgrid.cloud.simulator;

import org.jspecify.annotations.Nullable;

/** One policy's result. Only the predictive policy has a dial. */
record PolicyResult(String policy, @Nullable String dial, Result result) {
  String label() {
    return dial == null ? policy : policy + " " + dial;
  }
}
