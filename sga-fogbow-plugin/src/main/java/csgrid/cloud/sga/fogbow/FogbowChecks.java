package csgrid.cloud.sga.fogbow;

import csgrid.cloud.core.daemon.Checkup;
import csgrid.cloud.core.model.Pool;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.sga.fogbow.api.Ras;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Fogbow's part of {@code sga doctor}. */
public final class FogbowChecks {
  private FogbowChecks() {}

  public static List<Map<String, String>> examine(Properties properties) throws IOException {
    Checkup checkup = new Checkup();
    if (checkup.accepts(properties, FogbowDaemon::new)) {
      FogbowSettings settings = FogbowSettings.read(new Settings(properties));
      settings.warnings().forEach(warning -> checkup.warn("settings", warning, ""));
      ask(
          settings,
          checkup,
          ras -> {
            int orders = ras.list(Ras.Kind.COMPUTE).size();
            checkup.ok("credentials", "Fogbow accepts them, and lists " + orders + " orders");
            for (Site site : settings.sites()) {
              settings.catalogue().pools().forEach(pool -> checkImage(ras, site, pool, checkup));
            }
          });
    }
    return checkup.all();
  }

  public static List<Map<String, String>> confirmGone(Properties properties, String name)
      throws IOException {
    Checkup checkup = new Checkup();
    ask(
        FogbowSettings.read(new Settings(properties)),
        checkup,
        ras -> {
          ras.list(Ras.Kind.COMPUTE).stream()
              .filter(order -> order.name().endsWith(name))
              .forEach(
                  order ->
                      checkup.fail(
                          "deletion",
                          "Fogbow still lists " + order.name(),
                          "Delete that order in Fogbow"));
          checkup.otherwiseOk("deletion", "Fogbow no longer lists " + name);
        });
    return checkup.all();
  }

  private static void checkImage(Ras ras, Site site, Pool pool, Checkup checkup) {
    String check = "image of pool " + pool.name() + " at " + site.name();
    try {
      String cloud = site.cloud().isEmpty() ? ras.defaultCloud(site.provider()) : site.cloud();
      checkup.ok(
          check, pool.image() + " is " + ras.image(site.provider(), cloud, pool.image()).id());
    } catch (IOException e) {
      checkup.fail(
          check, String.valueOf(e.getMessage()), "Check fogbow_providers and fogbow_image");
    }
  }

  private static void ask(FogbowSettings settings, Checkup checkup, Questions questions)
      throws IOException {
    // The SGA's own folder holds users' tokens, which the doctor has no use for.
    Path empty = Files.createTempDirectory("sga-doctor");
    try (Tokens tokens = new Tokens(settings, empty, Clock.systemUTC())) {
      if (tokens.hasOwn()) {
        questions.putTo(tokens.rasFor(Tokens.OWN));
      } else {
        checkup.skip("credentials", "The SGA has none, so each command must bring a token", "");
      }
    } catch (IOException e) {
      checkup.fail(
          "credentials",
          String.valueOf(e.getMessage()),
          "Check fogbow_ras_url, and the fogbow_credential_ keys or fogbow_default_token");
    } finally {
      Files.deleteIfExists(empty.resolve("tokens"));
      Files.delete(empty);
    }
  }

  private interface Questions {
    void putTo(Ras ras) throws IOException;
  }
}
