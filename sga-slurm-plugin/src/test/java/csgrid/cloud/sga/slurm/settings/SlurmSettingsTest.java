package csgrid.cloud.sga.slurm.settings;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.settings.Settings;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlurmSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "slurm_sbatch_options, --exclusive --array=1-9, --array=1-9 would keep the SGA",
    "slurm_sbatch_options, -p main, --name=value",
    "slurm_state_path, jobs, an absolute path",
    "slurm_pass_environment, A=1, names",
    "csbase_transfer_name, ssh-datatransfer, ssh_host",
    "ssh_user_name, ana, ssh_private_key_path"
  })
  void aBadSettingIsNamedWithItsFix(String key, String value, String message) {
    Properties given = new Properties();
    given.setProperty(key, value);
    Settings settings = new Settings(given);
    SlurmSettings.read(settings);

    assertThatThrownBy(settings::check).hasMessageContaining(message);
  }
}
