package csgrid.cloud.server.api.bodies;

import com.fasterxml.jackson.annotation.JsonProperty;

/** The body that starts or undoes a drain. */
public record DrainRequest(@JsonProperty(required = true) boolean draining) {}
