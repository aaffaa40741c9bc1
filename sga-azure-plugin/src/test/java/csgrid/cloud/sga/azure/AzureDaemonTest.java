package csgrid.cloud.sga.azure;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csbase.server.plugin.service.sgaservice.SGADaemonException;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class AzureDaemonTest {
  @Test
  void oneMessageListsEveryBadSettingAndNoSecret() {
    Properties properties = new Properties();
    properties.putAll(
        Map.of(
            "sga_max_machines",
            "many",
            "csbase_csfs_root_dir",
            "relative",
            "azure_storage_connection_string",
            "AccountKey=hunter2",
            "azure_servicebus_connection_string",
            "hunter2",
            "azure_vm_ssh_public_key",
            "-----BEGIN PRIVATE KEY----- hunter2",
            "azure_management_endpoint",
            "http://127.0.0.1"));
    AzureDaemon daemon = new AzureDaemon(name -> null);
    daemon.setProperties(properties);
    assertThatThrownBy(daemon::start)
        .isInstanceOf(SGADaemonException.class)
        .hasMessageContainingAll(
            properties.stringPropertyNames().stream()
                .map(key -> "\n  " + key + ": ")
                .toArray(String[]::new))
        .hasMessageContainingAll(
            "csbase_sga_name: missing",
            "azure_client_secret: missing",
            "azure_resource_group: missing")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
