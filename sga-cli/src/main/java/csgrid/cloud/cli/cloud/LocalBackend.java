package csgrid.cloud.cli.cloud;

import csgrid.cloud.local.EmulatedCloud;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** A running local cloud of any kind, and the complete settings of an SGA that uses it. */
public record LocalBackend(
    Properties settings,
    Supplier<List<String>> machines,
    IntSupplier machinesCreated,
    Runnable stop) {
  static LocalBackend of(EmulatedCloud cloud, Path hidden) {
    cloud.hideFromCommands(hidden);
    return new LocalBackend(
        cloud.settings(), cloud::machines, cloud::machinesCreated, cloud::close);
  }
}
