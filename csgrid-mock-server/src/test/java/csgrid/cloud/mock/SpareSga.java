package csgrid.cloud.mock;

import csbase.server.plugin.service.IServiceManager;
import java.util.Properties;
import org.omg.CORBA.UserException;

/** A second puppet, under another name. */
final class SpareSga extends PuppetSga {
  SpareSga(IServiceManager services) {
    super(services);
  }

  static Properties settings() {
    Properties settings = PuppetSga.settings();
    settings.setProperty("csbase_sga_name", "spare");
    return settings;
  }

  @Override
  void register() throws UserException {
    host.registerSGA(this, "spare", description(), renewal);
  }
}
