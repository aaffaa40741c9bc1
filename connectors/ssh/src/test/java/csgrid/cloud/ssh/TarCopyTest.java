package csgrid.cloud.ssh;

import static csgrid.cloud.files.Shell.quote;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.ssh.script.ConnectionLostException;
import csgrid.cloud.ssh.script.ScriptFailedException;
import csgrid.cloud.ssh.tar.TarDownload;
import csgrid.cloud.ssh.tar.TarUpload;
import csgrid.cloud.store.Trees;
import csgrid.cloud.store.format.StoreException;
import csgrid.cloud.store.result.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TarCopyTest extends OnSharedServer {
  private static final List<String> NAMES =
      List.of(
          "a",
          "a.",
          "dir./f",
          "a%20b",
          "a b",
          "100%",
          "x #1",
          "a\u00e7\u00e3o",
          "ac\u0327a\u0303o",
          "\u00c3\u00a7",
          "-rf",
          "a\\b",
          "A",
          "new\nline",
          "a*",
          "a?",
          "ab",
          "$(x)'",
          ("long".repeat(50) + "/").repeat(6) + "\u00e7");

  @Test
  void aTreeGoesThereAndBackExactly() throws Exception {
    Path in = oddTree(1_234_567_890_123L);
    Path there = dir.resolve("it's -new/there");

    new TarUpload()
        .add(RealPath.ofName(in), "/in")
        .add(new byte[] {1}, 0700, "x/made")
        .add(Entry.folder(TreePath.of("empty"), 0755, 0), false, InputStream::nullInputStream)
        .sendTo(host, "" + there);
    List<Refusal> refused = fetch("tar -C " + quote(there + "/in") + " --format=posix -cf - .");

    assertThat(Trees.describe(there.resolve("in"))).isEqualTo(Trees.describe(in));
    assertThat(Trees.describe(back())).isEqualTo(Trees.describe(in));
    assertThat(there.resolve("x/made")).isExecutable().hasBinaryContent(new byte[] {1});
    assertThat(there.resolve("empty")).isEmptyDirectory();

    assertThat(refused).isEmpty();
  }

  @Test
  void busyBoxDoesTheSameToTheSecond() throws Exception {
    Path in = oddTree(1_234_567_890_000L);
    try (OpenSshServer small = OpenSshServer.startWithBusyBox(dir.resolve("sshd"));
        SshHost client = new SshHost(small.target())) {
      assertThat(client.run("tar --help").stderr()).contains("BusyBox");
      new TarUpload().add(RealPath.ofName(in), "").sendTo(client, dir + "/there");
      TarDownload.fetch(client, "tar -C " + quote(dir + "/there") + " -cf - .", back());
    }

    assertThat(Trees.describe(back())).isEqualTo(Trees.describe(in));
  }

  @Test
  void fetchingOneNameGetsOnlyThatOne() throws Exception {
    Path in = oddTree(0);
    for (String name : List.of("a*", "a?", "ab")) {
      fetch("cd " + quote("" + in) + " && tar -cf - " + quote(name));
      assertThat(back().toFile().list()).containsExactly(name);
      Files.delete(back().resolve(name));
    }
  }

  @Test
  void theLocalOwnerStaysBehind() throws Exception {
    Path file = Trees.write(dir.resolve("f"), "text");
    if (System.getProperty("user.name").equals("root")) {
      Files.setAttribute(file, "unix:uid", 1234);
    }

    String listing =
        new TarUpload().add(RealPath.ofName(file), "f").pipeTo(host, "tar -tvf -").stdoutText();

    assertThat(listing).contains(" 0/0 ");
  }

  @Test
  void aFullDiskIsARemoteFailureAndTheNextCopyWorks() throws Exception {
    try (OpenSshServer small = OpenSshServer.startWithSmallDisk(dir.resolve("sshd"));
        SshHost client = new SshHost(small.target())) {
      assertThatThrownBy(
              () -> new TarUpload().add(new byte[4 << 20], 0644, "big").sendTo(client, "" + dir))
          .isInstanceOf(ScriptFailedException.class)
          .hasMessageContainingAll("big", "disk or quota seems full");

      new TarUpload().add(new byte[1], 0644, "small").sendTo(client, "" + dir);
    }
    assertThat(dir.resolve("small")).hasSize(1);
  }

  @Test
  void whatCannotBeSentIsNamed() throws Exception {
    Trees.shell(dir, "mkfifo pipe; touch file");

    for (String name : List.of("pipe", "missing")) {
      assertThatThrownBy(
              () ->
                  new TarUpload().add(RealPath.ofName(dir.resolve(name)), "x").pipeTo(host, "cat"))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining(name);
    }
    assertThatThrownBy(() -> new TarUpload().add(RealPath.ofName(dir), "a/../.."))
        .hasMessageContaining("'..'");
    assertThatThrownBy(
            () -> new TarUpload().add(new byte[8 << 20], 0644, "x").sendTo(host, dir + "/file/d"))
        .isInstanceOf(ScriptFailedException.class)
        .hasMessageContaining("Not a directory");
  }

  @Test
  void nothingLandsOutsideTheFolder() throws Exception {
    Path outside = Trees.write(dir.resolve("outside/kept"), "kept").getParent();
    Trees.link(back().resolve("old"), "../outside");
    Trees.link(back().resolve("replaced"), "../outside/kept");
    var before = Trees.describe(outside);
    String absolute = outside.resolve("x").toString();

    List<Refusal> refused =
        fetchEntries(
            file(absolute),
            file("../outside/x"),
            file("..//outside/\u00e7"),
            file("old/x"),
            new TarArchiveEntry("old/"),
            file("replaced"),
            link("up", TarConstants.LF_SYMLINK, "../outside"),
            link("root", TarConstants.LF_SYMLINK, "/"),
            link("self", TarConstants.LF_SYMLINK, "."),
            link("chain", TarConstants.LF_SYMLINK, "self/.."),
            file("self/x"),
            link("hard", TarConstants.LF_LINK, "../outside/kept"),
            link("harder", TarConstants.LF_LINK, "old/kept"),
            new TarArchiveEntry("device", TarConstants.LF_CHR),
            file("."),
            file("n".repeat(256)));

    assertThat(Trees.describe(outside)).isEqualTo(before);

    assertThat(back().toFile().list()).containsOnly("old", "replaced", "self");
    assertThat(refused)
        .extracting(Refusal::path)
        .hasSize(14)
        .contains(absolute, "../outside/x", "old/x", "up", "chain", "hard", "device");
  }

  @Test
  void hardLinksBecomeCopiesAndOddThingsAreRefusedByName() throws Exception {
    Trees.shell(dir.resolve("in"), "echo text > f; chmod 6755 f; ln f g; mkfifo pipe");

    for (String format : List.of("gnu", "posix")) {
      List<Refusal> refused =
          fetch("tar -C " + quote(dir + "/in") + " --format=" + format + " -cf - .");

      assertThat(back().toFile().list()).containsOnly("f", "g");
      assertThat(refused).extracting(Refusal::path).containsOnly("pipe");
      assertThat(back().resolve("f"))
          .hasContent("text")
          .hasSameBinaryContentAs(back().resolve("g"));
      assertThat((int) Files.getAttribute(back().resolve("f"), "unix:mode") & 07777)
          .isEqualTo(0755);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"--format=gnu", "--format=posix --sparse"})
  void holesAndNamesThatAreNotUtf8Survive(String options) throws Exception {
    String look = "cksum */*; readlink link | od -c; stat -c '%s %a' */*";
    Trees.shell(
        dir.resolve("in"),
        """
        d=$(printf 'd\\351') long=$(printf '\\377%0150d' 0)
        mkdir "$d"; ln -s "$d/$long" link; cd "$d"
        echo text >"$long"; truncate -s 20M empty; chmod 640 empty
        for i in $(seq 30); do
          seq 50000 | dd of="s$long" bs=1000000 seek="$i" conv=notrunc status=none
        done
        """);
    Path there = dir.resolve("there");

    TarUpload upload = new TarUpload().withHoles().add(RealPath.ofName(dir.resolve("in")), "");
    upload.sendTo(host, "" + there);
    List<Refusal> refused = fetch("tar -C " + quote("" + there) + " -cf - " + options + " .");

    assertThat(Long.parseLong(upload.pipeTo(host, "wc -c").stdoutText().trim()))
        .isLessThan(12 << 20);
    assertThat(refused).isEmpty();
    for (Path copy : List.of(there, back())) {
      String seen = Trees.shell(copy, "{ " + look + "; } | od -c");
      assertThat(seen).isEqualTo(Trees.shell(dir.resolve("in"), "{ " + look + "; } | od -c"));
      assertThat(Integer.parseInt(Trees.shell(copy, "du -sm . | cut -f1").trim())).isLessThan(15);
    }
    Trees.shell(dir, "rm -r in there back");
  }

  @Test
  void aHoleOfATerabyteCostsNothingToFetch() throws Exception {
    Trees.shell(dir.resolve("in"), "truncate -s 1T f; echo end >>f");

    String tar = "tar -C " + quote(dir + "/in") + " -Scf - f --format=";

    fetch(tar + "posix");

    assertThat(back().resolve("f")).hasSize((1L << 40) + 4);
    assertThat(Trees.shell(back(), "tail -c 4 f")).isEqualTo("end\n");
    assertThatThrownBy(() -> fetch(tar + "gnu")).hasMessageContaining("--format=posix");
  }

  @Test
  void aCutStreamIsNeverASuccessAndLeavesNoShortFile() throws Exception {
    Trees.write(dir.resolve("f"), new byte[2048]);
    Trees.write(back().resolve("f"), "old");
    String tar = "cd " + quote("" + dir) + "; tar -cf - f";

    for (int bytes : new int[] {100, 512, 1500, 2560}) {
      assertThat(back().resolve("f")).hasContent("old");
      assertThatThrownBy(() -> fetch(tar + " | head -c " + bytes)).isInstanceOf(IOException.class);
      assertThat(back().toFile().list()).containsExactly("f");
    }
    assertThatThrownBy(() -> fetch(tar + " missing")).isInstanceOf(ScriptFailedException.class);
    assertThatThrownBy(() -> fetch(tar + "; " + tar)).hasMessageContaining("more data follows");
    assertThatThrownBy(() -> fetch("yes")).isInstanceOf(IOException.class);
    assertThat(fetch("true")).isEmpty();
    // The shell's parent is the sshd that serves this one connection.
    assertThatThrownBy(() -> fetch(tar + " | head -c 1500; kill -9 $PPID"))
        .isInstanceOf(ConnectionLostException.class);
  }

  @Test
  void aHugeHeaderIsNotHeldInMemory() throws IOException {
    TarArchiveEntry name = new TarArchiveEntry("name", TarConstants.LF_GNUTYPE_LONGNAME);
    name.setSize(1L << 30);
    byte[] header = new byte[512];
    name.writeEntryHeader(header);
    Path file = Trees.write(dir.resolve("header"), header);

    assertThatThrownBy(() -> fetch("cat " + quote(file.toString()) + "; yes"))
        .hasMessageContaining("larger than 256 KiB");
  }

  private Path oddTree(long millis) throws Exception {
    Path in = dir.resolve("in");
    for (String name : NAMES) {
      Trees.write(in.resolve(name), name);
    }
    Trees.shell(
        in, "mkdir -p empty/too; touch none; chmod 751 a; ln -s ../a dir./l; ln -s loop loop");
    for (Path file : Trees.walk(in)) {
      if (!Files.isSymbolicLink(file)) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(millis));
      }
    }
    return in;
  }

  private Path back() {
    return dir.resolve("back");
  }

  private List<Refusal> fetch(String script) throws IOException {
    return TarDownload.fetch(host, script, back());
  }

  private List<Refusal> fetchEntries(TarArchiveEntry... entries) throws IOException {
    Path file = dir.resolve("made.tar");
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(Files.newOutputStream(file))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (TarArchiveEntry entry : entries) {
        tar.putArchiveEntry(entry);
        tar.closeArchiveEntry();
      }
    }
    return fetch("cat " + quote(file.toString()));
  }

  private static TarArchiveEntry file(String name) {
    return new TarArchiveEntry(name, TarConstants.LF_NORMAL, true);
  }

  private static TarArchiveEntry link(String name, byte kind, String target) {
    TarArchiveEntry entry = new TarArchiveEntry(name, kind);
    entry.setLinkName(target);
    return entry;
  }
}
