package csgrid.cloud.server.api.status;

/** Whether the server refuses new commands, and how many it waits for. */
public record DrainState(boolean draining, long open) {}
