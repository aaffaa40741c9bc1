package csgrid.cloud.executor.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AppArmorTest {
  @TempDir Path root;

  @Test
  void isBlamedOnlyWhereItRestrictsNamespaces() throws IOException {
    AppArmor appArmor = new AppArmor(root);
    assertThat(appArmor.forNamespaces()).isEmpty();
    put("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "0\n");
    assertThat(appArmor.forNamespaces()).isEmpty();

    put("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n");

    assertThat(appArmor.forNamespaces().orElseThrow()).contains("AppArmor", "as root");
  }

  @Test
  void isBlamedOnlyWhereItHasAProfileForBubblewrap() throws IOException {
    AppArmor appArmor = new AppArmor(root);
    assertThat(appArmor.forChangeOfUser()).isEmpty();

    put("etc/apparmor.d/bwrap-userns-restrict", "");

    assertThat(appArmor.forChangeOfUser().orElseThrow()).contains("apparmor_parser --remove");
  }

  private void put(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }
}
