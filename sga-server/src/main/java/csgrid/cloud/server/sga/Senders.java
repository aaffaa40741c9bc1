package csgrid.cloud.server.sga;

import csgrid.cloud.server.api.Submission;

/** Tells the service what the sender of each submission may do. It is thread-safe. */
public interface Senders {
  Sender of(Submission submission);
}
