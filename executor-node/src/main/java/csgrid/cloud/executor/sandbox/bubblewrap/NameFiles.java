package csgrid.cloud.executor.sandbox.bubblewrap;

import csgrid.cloud.executor.process.Start;
import csgrid.cloud.executor.sandbox.CommandUser;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.files.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The files in /etc that name a command's user and its machines. An image keeps its own users. */
record NameFiles(View view, Start start, @Nullable FolderFiles image) {
  private static final Path ETC = Path.of("/etc");

  void show(
      CommandUser user,
      int group,
      String home,
      boolean network,
      @Nullable MemberView member,
      MountSources sources)
      throws IOException {
    // Java and OpenSSH take the home from these files, and not from HOME.
    String uid = Integer.toUnsignedString(user.uid());
    String gid = Integer.toUnsignedString(user.gid());
    String groups = user.name() + ":x:" + gid + ":\n";
    put(
        "passwd",
        String.join(":", user.name(), "x", uid, gid, "", home, "/bin/sh\n")
            + others("passwd", user.isRoot() ? "" : "root:x:0:0::/root:/bin/sh\n"));
    put(
        "group",
        (group == user.gid() ? groups : groups + "sga-command:x:" + group + ":\n")
            + others("group", user.isRoot() ? "" : "root:x:0:\n"));
    if (member != null) {
      view.mount("--ro-bind", member.hosts(), sources.reach(member.hosts()), pathOf("hosts"));
    } else if (network) {
      copy("hosts");
    } else {
      // Java and MPI look the machine's name up even when they stay on it.
      String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
      put("hosts", "127.0.0.1 localhost " + machine + "\n::1 localhost\n");
    }
    if (network) {
      copy("resolv.conf");
    }
  }

  private String others(String name, String otherwise) throws IOException {
    return image == null ? otherwise : image.text("/etc/" + name);
  }

  private void copy(String name) throws IOException {
    if (Files.exists(ETC.resolve(name))) {
      put(name, FileNames.fromBytes(Files.readAllBytes(ETC.resolve(name))));
    }
  }

  private void put(String name, String text) throws IOException {
    view.file(start.pass(FileNames.toBytes(text)), pathOf(name));
  }

  private String pathOf(String name) {
    return (image == null ? EtcCopy.NAMES : ETC) + "/" + name;
  }
}
