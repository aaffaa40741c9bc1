package csgrid.cloud.images;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.disk.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LayerReaderTest {
  @TempDir Path folder;
  private int built;

  @Test
  void noEntryLeadsOutOfTheImage() throws Exception {
    Path outside = Files.createDirectory(folder.resolve("outside"));
    String throughLink =
        imageOf(
            link("door", outside.toString(), TarConstants.LF_SYMLINK),
            new TarArchiveEntry("door/planted"),
            new TarArchiveEntry("/absolute", true),
            link("twin", "absolute", TarConstants.LF_LINK),
            new TarArchiveEntry("disk", TarConstants.LF_BLK));
    String upward = imageOf(new TarArchiveEntry("a/../../planted"));
    String hard = imageOf(link("copy", fileIn(outside), TarConstants.LF_LINK));

    try (ImagesFixture fixture = new ImagesFixture(folder)) {
      assertThat(fixture.files(fixture.get(throughLink)))
          .isEqualTo(Map.of("door", "/", "door/planted", "", "absolute", "", "twin", ""));
      assertThatThrownBy(() -> fixture.get(upward)).hasMessageContaining("leaves the root");
      assertThatThrownBy(() -> fixture.get(hard)).hasMessageContaining("hard link");
    }
    assertThat(FileTrees.list(outside)).hasSize(1);
  }

  @Test
  void anImageIsBoundedHoweverWellItCompresses() throws Exception {
    TestImage zeros = TestImage.empty(folder.resolve("zeros"));
    for (String name : new String[] {"a", "b"}) {
      zeros.layer(root -> Files.write(root.resolve(name), new byte[600 << 10]));
    }
    TarArchiveEntry wordy = new TarArchiveEntry("wordy");
    wordy.addPaxHeader("comment", "x".repeat(2 << 20));
    String headers = imageOf(wordy);

    try (ImagesFixture fixture = new ImagesFixture(folder, "sga_image_size_limit", "1M")) {
      // The second time, one layer is stored already.
      for (int time = 0; time < 2; time++) {
        assertThatThrownBy(() -> fixture.get(zeros.reference()))
            .hasMessageContaining("sga_image_size_limit");
      }
      assertThatThrownBy(() -> fixture.get(headers)).hasMessageContaining("1 MB of headers");
    }
  }

  @Test
  void aLayerMayLackItsLastPaddingButNoneOfItsFile() throws Exception {
    TestImage inserted = TestImage.empty(folder.resolve("inserted"));
    Path file = Files.writeString(folder.resolve("file"), "whole");
    Tools.run("umoci", "insert", "--image", inserted.tagged(), file, "/file");
    Path tar = folder.resolve("cut.tar");
    Tools.run("tar", "-C", folder, "-cf", tar, "file");
    Files.write(tar, Arrays.copyOf(Files.readAllBytes(tar), 514));
    TestImage cut = TestImage.empty(folder.resolve("cut")).layerFrom(tar);

    try (ImagesFixture fixture = new ImagesFixture(folder)) {
      assertThat(fixture.files(fixture.get(inserted.reference())))
          .isEqualTo(Map.of("file", "whole"));
      assertThatThrownBy(() -> fixture.get(cut.reference())).hasMessageContaining("middle of file");
    }
  }

  @Test
  void aLayerThatWasSwappedIsRefused() throws Exception {
    Path layout = folder.resolve("image");
    TestImage image = TestImage.empty(layout).layerFrom(tarOf(new TarArchiveEntry("honest")));
    for (Path blob : FileTrees.list(layout.resolve("blobs/sha256"))) {
      if (Files.readAllBytes(blob)[0] != '{') {
        Files.write(blob, Files.readAllBytes(tarOf(new TarArchiveEntry("forged"))));
      }
    }

    try (ImagesFixture fixture = new ImagesFixture(folder)) {
      assertThatThrownBy(() -> fixture.get(image.reference())).hasMessageContaining("is damaged");
      assertThatThrownBy(() -> fixture.get("oci:" + layout + ":other"))
          .hasMessageContaining("has the tags [latest]");
      assertThatThrownBy(() -> fixture.get("docker-archive:" + layout.resolve("index.json")))
          .hasMessageContaining("docker save");
    }
  }

  private static String fileIn(Path outside) throws IOException {
    return Files.writeString(outside.resolve("private"), "text").toString();
  }

  private static TarArchiveEntry link(String name, String target, byte kind) {
    TarArchiveEntry link = new TarArchiveEntry(name, kind);
    link.setLinkName(target);
    return link;
  }

  private String imageOf(TarArchiveEntry... entries) throws IOException {
    return TestImage.empty(folder.resolve("image" + built++)).layerFrom(tarOf(entries)).reference();
  }

  private Path tarOf(TarArchiveEntry... entries) throws IOException {
    Path tar = folder.resolve(built++ + ".tar");
    try (TarArchiveOutputStream out = new TarArchiveOutputStream(Files.newOutputStream(tar))) {
      out.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      for (TarArchiveEntry entry : entries) {
        out.putArchiveEntry(entry);
        out.closeArchiveEntry();
      }
    }
    return tar;
  }
}
