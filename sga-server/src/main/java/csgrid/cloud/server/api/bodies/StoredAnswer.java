package csgrid.cloud.server.api.bodies;

/** Whether the server has a piece or a tree of the caller's, and its hash. */
public record StoredAnswer(boolean present, String hash) {}
