package csgrid.cloud.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClientRehearsalTest {
  /** One that stopped early would leave classes out of the archive, and nothing would say so. */
  @Test
  void everyClientRunsToItsEnd() throws Exception {
    assertThat(ClientRehearsal.rehearse()).containsExactly(0, 0, 0, 0);
  }
}
