package csgrid.cloud.release;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Writes the third-party notices for the libraries that the modules have staged. */
public final class Notices {
  private static final String RULE = "\n" + "-".repeat(79) + "\n";
  private static final String INTRODUCTION =
      """
      Third-party notices

      This distribution holds the libraries below, each as a jar of its own in lib/ or inside a
      plugin jar, where it can be replaced. Their sources are in Maven Central under the same
      coordinates. No code is changed; the plugins' sqlite-jdbc and bcprov have files left out.

      The notices that the jars carry follow the list. The Apache License is in LICENSE, and
      licenses/ holds the MIT, LGPL and Bouncy Castle licences.
      """;

  private Notices() {}

  /** Takes the file to write, the Maven repository, and the modules' lists of jars, one a line. */
  public static void main(String[] arguments) throws IOException {
    Path repository = Path.of(arguments[1]).normalize();
    Map<Library, Set<String>> users = new TreeMap<>(Comparator.comparing(Library::coordinates));
    for (String list : arguments[2].lines().toList()) {
      String module = Path.of(list, "../..").normalize().getFileName().toString();
      for (String line : Files.readAllLines(Path.of(list))) {
        Path jar = Path.of(line).normalize();
        if (jar.startsWith(repository) && !jar.startsWith(repository.resolve("csgrid/cloud"))) {
          users
              .computeIfAbsent(new Library(repository, jar), library -> new TreeSet<>())
              .add(module.equals("distribution") ? "sga" : module);
        }
      }
    }
    Files.writeString(Path.of(arguments[0]), describe(users));
  }

  private static String describe(Map<Library, Set<String>> users) throws IOException {
    StringBuilder notices = new StringBuilder(INTRODUCTION);
    Map<String, List<String>> carriers = new LinkedHashMap<>();
    for (Map.Entry<Library, Set<String>> entry : users.entrySet()) {
      Library library = entry.getKey();
      notices.append('\n').append(library.coordinates()).append('\n');
      for (String licence : library.licences()) {
        notices.append("  Licence: ").append(licence.replaceFirst(", $", "")).append('\n');
      }
      notices.append("  Used by: ").append(String.join(", ", entry.getValue())).append('\n');
      for (String text : library.legalTexts()) {
        carriers.computeIfAbsent(text, same -> new ArrayList<>()).add(library.coordinates());
      }
    }
    carriers.forEach(
        (text, names) ->
            notices.append(RULE + "From " + String.join("\n and ", names) + "\n\n" + text + "\n"));
    return notices.toString();
  }
}
