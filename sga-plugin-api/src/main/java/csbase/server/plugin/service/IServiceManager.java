package csbase.server.plugin.service;

import org.jspecify.annotations.Nullable;

/** What the host passes to a plugin's constructor. */
public interface IServiceManager {
  /** Finds {@code SGAService}, {@code ProjectService} or {@code AlgorithmService}. */
  @Nullable IService getService(String name);
}
