package csgrid.cloud.files.pattern;

import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.files.disk.Handle;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.text.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.eclipse.jgit.ignore.FastIgnoreRule;
import org.eclipse.jgit.ignore.IgnoreNode;

/**
 * Leaves out what patterns in git's syntax match. The given patterns outrank any {@code .sgaignore}
 * file, and a deeper file outranks a shallower one. Only this class needs JGit.
 */
public final class GitPatterns implements PathFilter {
  private static final String FILE_NAME = ".sgaignore";
  private static final int MAX_FILE_MEGABYTES = 1;

  private final RealPath project;
  private final IgnoreNode given;

  /** For each folder, the files that have rules for it, nearest first. */
  private final Map<TreePath, Map<TreePath, IgnoreNode>> byFolder = new HashMap<>();

  private GitPatterns(RealPath project, IgnoreNode given) {
    this.project = project;
    this.given = given;
  }

  /** It serves one snapshot, since it reads each file once. */
  public static PathFilter of(RealPath project, List<String> excludes) {
    return new GitPatterns(project, rules(excludes));
  }

  public static PathFilter of(Path project, List<String> excludes) throws IOException {
    return of(RealPath.of(project), excludes);
  }

  @Override
  public boolean takes(TreePath path, boolean isFolder) throws IOException {
    Boolean excluded = given.checkIgnored(path.toString(), isFolder);
    for (Map.Entry<TreePath, IgnoreNode> file : rulesFor(path.parent()).entrySet()) {
      if (excluded == null) {
        excluded = file.getValue().checkIgnored(path.below(file.getKey()), isFolder);
      }
    }
    return excluded == null || !excluded;
  }

  private Map<TreePath, IgnoreNode> rulesFor(TreePath folder) throws IOException {
    Map<TreePath, IgnoreNode> files = byFolder.get(folder);
    if (files == null) {
      files = new LinkedHashMap<>();
      List<String> own = lines(project.resolve(folder.child(FILE_NAME)).path());
      if (!own.isEmpty()) {
        files.put(folder, rules(own));
      }
      if (folder.depth() > 0) {
        files.putAll(rulesFor(folder.parent()));
      }
      byFolder.put(folder, files);
    }
    return files;
  }

  private List<String> lines(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return Collections.emptyList();
    }
    // Passing over such a link would send the very files that its patterns are meant to keep back.
    RealPath real = RealPath.of(file);
    if (!real.path().startsWith(project.path())) {
      throw new IOException(
          file + " is a link that leads out of the project. Replace it with a copy.");
    }
    try (Handle open = real.open()) {
      try {
        return Arrays.asList(
            TextFiles.read(open.path(), MAX_FILE_MEGABYTES).split("\r\n|\r|\n", -1));
      } catch (IOException e) {
        throw new IOException(
            FileFaults.describe(e).replace(open.path().toString(), file.toString()), e);
      }
    }
  }

  private static IgnoreNode rules(List<String> lines) {
    return new IgnoreNode(
        lines.stream()
            .filter(line -> !line.trim().isEmpty() && !line.startsWith("#") && !line.equals("/"))
            .map(FastIgnoreRule::new)
            .collect(Collectors.toList()));
  }
}
