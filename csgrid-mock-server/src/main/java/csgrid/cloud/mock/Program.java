package csgrid.cloud.mock;

import java.nio.file.Path;

/** One version of a program in the server's repository. CSGrid calls it an algorithm. */
public final class Program {
  final String versionPath;
  private final Path folder;
  private final String executable;

  Program(String versionPath, Path folder, String executable) {
    this.versionPath = versionPath;
    this.folder = folder;
    this.executable = executable;
  }

  /** The program's files on the server. */
  public Path folder() {
    return folder;
  }

  /** The file in {@link #folder} that a command runs. */
  public String executable() {
    return executable;
  }

  String remoteFolder(String platform) {
    return "algorithms/" + versionPath + "/bin/" + platform;
  }
}
