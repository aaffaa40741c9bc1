package csgrid.cloud.server.api.files;

/**
 * Some bytes of a log.
 *
 * @param done whether this attempt's log will not grow, so that no bytes means its end
 * @param size how long the log is so far, or -1 if that is not known
 */
@SuppressWarnings("ArrayRecordComponent") // It is only ever sent and printed.
public record LogPiece(String id, int attempt, boolean done, byte[] bytes, long size) {}
