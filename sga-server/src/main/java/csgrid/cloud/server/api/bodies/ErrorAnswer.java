package csgrid.cloud.server.api.bodies;

/** The body of every answer whose status is not a success. */
public record ErrorAnswer(String error) {}
