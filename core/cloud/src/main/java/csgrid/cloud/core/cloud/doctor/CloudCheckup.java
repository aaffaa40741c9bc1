package csgrid.cloud.core.cloud.doctor;

import csgrid.cloud.core.daemon.Checkup;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;

/** A checkup with the questions that are asked of every public cloud. */
public class CloudCheckup extends Checkup {
  /** Asks the cloud whether it has a machine. */
  public interface Lookup {
    boolean exists() throws IOException;
  }

  /** Compares what a pool promises to commands with what its machines have. */
  public void size(String check, Pool pool, int cores, long megabytes, int gpus) {
    String prefix = "sga_pool_" + pool.name();
    if (pool.cores() > cores) {
      warn(
          check,
          pool.size() + " has " + cores + " cores, and commands are promised " + pool.cores(),
          "Set " + prefix + "_cores to " + cores);
    }
    if (pool.memoryMb() > megabytes) {
      fail(
          check,
          pool.size() + " has " + megabytes + " MB, and commands are promised " + pool.memoryMb(),
          "Lower " + prefix + "_memory_mb, or choose a larger size");
    }
    int promised = pool.resources().count(ResourceVector.GPUS);
    if (promised > gpus) {
      fail(
          check,
          pool.size() + " has " + gpus + " GPUs, and commands are promised " + promised,
          "Lower " + prefix + "_gpus, or choose another size");
    }
    otherwiseOk(
        check,
        String.format(
            "%s has %d MB and %d cores, of which commands share %d",
            pool.size(), megabytes, cores, pool.cores()));
  }

  /** Refuses a stock image whose machines would be given no executor. */
  public void stockImage(String check, Pool pool, Settings settings, Setting<Path> source) {
    if (!settings.find(source).isPresent()) {
      fail(
          check,
          pool.image() + " is a stock image, which has no executor",
          "Set " + source.key() + " to " + source.description());
    }
  }

  /** Confirms that a machine is off the bill. {@code removal} is the command that deletes it. */
  public void gone(String cloud, String machine, Lookup lookup, String removal) {
    String check = "machine gone";
    try {
      if (lookup.exists()) {
        fail(check, cloud + " still has " + machine + ", and bills for it", "Run: " + removal);
      } else {
        ok(check, cloud + " no longer has " + machine);
      }
    } catch (IOException e) {
      fail(
          check,
          cloud + " cannot be asked about " + machine + ". " + e.getMessage(),
          "Run: " + removal);
    }
  }
}
