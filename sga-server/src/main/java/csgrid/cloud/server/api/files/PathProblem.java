package csgrid.cloud.server.api.files;

/** A path of the project, and why the command's version is not there. */
public record PathProblem(String path, String reason) {}
