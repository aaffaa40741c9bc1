package csgrid.cloud.mock;

import static java.nio.charset.StandardCharsets.UTF_8;

import csbase.server.plugin.service.IService;
import csbase.server.plugin.service.algorithmservice.IAlgorithmService;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The repository of programs, and the host's {@code AlgorithmService}. */
final class Programs implements IService, IAlgorithmService {
  private static final Pattern VERSION = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\.(\\d{1,3})");
  private static final String SCRIPT_NAME = "run";

  private final Path root;

  Programs(Path root) throws IOException {
    this.root = PrivateFiles.folder(root);
  }

  @Override
  public String getAlgorithmRepositoryPath() {
    return root.toString();
  }

  Program install(String name, String version, Path source, String executable) throws IOException {
    if (!Files.isRegularFile(LocalTree.inside(source, executable))) {
      throw new IOException("The program's folder " + source + " has no file " + executable);
    }
    Program program = locate(name, version, executable);
    empty(program);
    LocalTree.copy(source.toRealPath(), program.folder());
    return program;
  }

  synchronized Program installScript(String name, String version, String body) throws IOException {
    Program program = locate(name, version, SCRIPT_NAME);
    Path script = program.folder().resolve(SCRIPT_NAME);
    byte[] text = ("#!/bin/sh\n" + body + "\n").getBytes(UTF_8);
    // An SGA that copies files by itself may be reading the same script for an earlier command.
    if (!Files.isRegularFile(script) || !Arrays.equals(text, Files.readAllBytes(script))) {
      empty(program);
      Files.write(script, text);
    }
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
    return program;
  }

  private Program locate(String name, String version, String executable) {
    String versionPath = LocalTree.checkName(name) + "/versions/" + folderName(version);
    return new Program(versionPath, root.resolve(versionPath).resolve("bin"), executable);
  }

  private static void empty(Program program) throws IOException {
    FileTrees.delete(program.folder());
    Files.createDirectories(program.folder());
  }

  private static String folderName(String version) {
    Matcher parts = VERSION.matcher(version);
    if (!parts.matches()) {
      throw new IllegalArgumentException("A version is like 1.0.0, but this is '" + version + "'");
    }
    StringBuilder name = new StringBuilder("v");
    for (int part = 1; part <= parts.groupCount(); part++) {
      name.append(String.format(Locale.ROOT, "_%03d", Integer.parseInt(parts.group(part))));
    }
    return name.toString();
  }
}
