package csgrid.cloud.server.api.files;

/** The server's clock and a remote client's, both read just before that client began a snapshot. */
public record SnapshotTime(long serverMicros, long clientMillis) {}
