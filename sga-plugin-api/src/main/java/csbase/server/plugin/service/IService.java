package csbase.server.plugin.service;

/** One of the host's services. Cast it to the interface that goes with its name. */
public interface IService {}
