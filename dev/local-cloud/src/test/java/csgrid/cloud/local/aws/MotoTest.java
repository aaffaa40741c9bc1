package csgrid.cloud.local.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.local.MissingPrerequisiteException;
import csgrid.cloud.local.Prerequisites;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

class MotoTest {
  @TempDir Path folder;

  @Test
  void saysInOneLineHowToInstallIt() {
    assertThatThrownBy(() -> Moto.find(Map.of("PATH", "", "XDG_CACHE_HOME", folder.toString())))
        .isInstanceOf(MissingPrerequisiteException.class)
        .message()
        .hasLineCount(1)
        .contains("micromamba create -y -p " + folder.resolve("csgrid-cloud/moto"));
  }

  @Test
  @Tag("slow")
  @EnabledIf(Prerequisites.MOTO)
  void objectsOutlastItsMemory() throws IOException {
    try (Moto moto = new Moto(folder.resolve("moto"))) {
      moto.awaitListening();
      moto.operate("s3", request("PUT /files", ""));
      Buckets buckets = new Buckets(moto, folder.resolve("objects"));
      for (HttpMessage change :
          List.of(
              request("PUT /files/a", "first"),
              request("PUT /files/copy", "").with("x-amz-copy-source", "files/a"),
              request("PUT /files/a", "second").with("x-amz-meta-kind", "log"),
              request("PUT /files/a", "refused").with("If-None-Match", "*"),
              request("PUT /files/gone", "brief"),
              request("DELETE /files/gone", ""))) {
        buckets.answer(Moto.asOperator("s3", change));
      }
      moto.operate("s3", request("DELETE /files/a", ""));
      moto.operate("s3", request("DELETE /files/copy", ""));

      new Buckets(moto, folder.resolve("objects"));

      assertThat(moto.operate("s3", request("GET /files", "")).values("Key"))
          .containsExactly("a", "copy");
      HttpMessage restored = moto.operate("s3", request("GET /files/a", ""));
      assertThat(restored.text()).isEqualTo("second");
      assertThat(restored.header("x-amz-meta-kind")).isEqualTo("log");
      assertThat(moto.operate("s3", request("GET /files/copy", "")).text()).isEqualTo("first");
    }
  }

  private static HttpMessage request(String start, String body) {
    return new HttpMessage(start, Map.of(), body.getBytes(UTF_8));
  }
}
