package csgrid.cloud.core.status;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.disk.DurableFiles;
import csgrid.cloud.text.TextFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFileAttributeView;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The token that an SGA makes when none is set, and the private files in which it keeps it. */
public final class StatusToken {
  /** The registered property that holds the page's address, with no token. */
  public static final String URL_PROPERTY = "sga_status_url";

  /** The registered property that names the file with the owner's link. */
  public static final String LINK_FILE_PROPERTY = "sga_status_link_file";

  private static final String TOKEN_SUFFIX = ".status-token";
  private static final String LINK_SUFFIX = ".status-link";
  private static final String FRAGMENT = "#token=";
  private static final Pattern PORT = Pattern.compile(":(\\d{1,5})/#");
  private static final int BITS = 192;

  private final Path tokenFile;
  private final Path linkFile;

  StatusToken(Path folder, String stem) {
    tokenFile = folder.resolve(stem + TOKEN_SUFFIX);
    linkFile = folder.resolve(stem + LINK_SUFFIX);
  }

  /**
   * The token of the SGA that registered these properties, if this account may read it. The file
   * must name the same page, so a token is never sent to another address.
   */
  public static Optional<String> of(Map<String, String> registered) {
    String file = registered.getOrDefault(LINK_FILE_PROPERTY, "");
    String start = link(registered.getOrDefault(URL_PROPERTY, ""), "");
    try {
      if (!file.endsWith(LINK_SUFFIX) || !Files.isRegularFile(Paths.get(file))) {
        return Optional.empty();
      }
      return Optional.of(TextFiles.read(Paths.get(file), 1).trim())
          .filter(link -> link.startsWith(start))
          .map(link -> link.substring(start.length()));
    } catch (IOException | InvalidPathException anotherAccounts) {
      return Optional.empty();
    }
  }

  /** The address that opens a page in a browser. No server or proxy sees its fragment. */
  public static String link(String url, String token) {
    return url + FRAGMENT + token.replace("%", "%25").replace("&", "%26");
  }

  /** The last start's token, so that links last, unless it is damaged or others could read it. */
  String keptOrNew() throws IOException {
    if (Files.isRegularFile(tokenFile, NOFOLLOW_LINKS) && isPrivate(tokenFile)) {
      String kept = new String(Files.readAllBytes(tokenFile), US_ASCII).trim();
      if (kept.matches("[0-9a-f]{" + BITS / 4 + "}")) {
        return kept;
      }
    }
    String made = String.format("%0" + BITS / 4 + "x", new BigInteger(BITS, new SecureRandom()));
    write(tokenFile, made);
    return made;
  }

  /** The port in the link that the last start saved. */
  Optional<Integer> lastPort() throws IOException {
    if (!Files.isRegularFile(linkFile)) {
      return Optional.empty();
    }
    Matcher port = PORT.matcher(new String(Files.readAllBytes(linkFile), US_ASCII));
    return port.find()
        ? Optional.of(Integer.valueOf(port.group(1))).filter(number -> number < 1 << 16)
        : Optional.empty();
  }

  /** Returns the file that now holds the link. */
  Path saveLink(String link) throws IOException {
    write(linkFile, link);
    return linkFile;
  }

  private static boolean isPrivate(Path file) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    return view == null
        || view.readAttributes().permissions().stream()
            .allMatch(permission -> permission.name().startsWith("OWNER"));
  }

  private static void write(Path file, String line) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    DurableFiles.write(file, (line + "\n").getBytes(US_ASCII));
  }
}
