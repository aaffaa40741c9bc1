package csgrid.cloud.server.client;

import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A server, and a user's token for it.
 *
 * @param pin the hash of a key to trust, beside the one in the token and the system's authorities
 */
public record Login(int version, String url, String token, @Nullable String pin) {
  /** Checks what a user typed. */
  public static Login of(String url, String token, @Nullable String pin) throws ServiceException {
    if (!token.strip().matches("[!-~]+")) {
      throw new ServiceException(
          Kind.INVALID,
          "The token is empty or has spaces. Give the one that 'sga user add' printed");
    }
    return new Login(ServerFolder.VERSION, origin(url).toString(), token.strip(), pin);
  }

  /** A server's address without a final slash. A token may travel in clear only on loopback. */
  public static URI origin(String text) throws ServiceException {
    String advice = "' is not a server's URL. Write it like https://sga.example.org:7443";
    URI url;
    try {
      url = new URI(text.strip().replaceFirst("/+$", ""));
    } catch (URISyntaxException e) {
      throw new ServiceException(Kind.INVALID, "'" + text + advice, e);
    }
    if (url.getRawUserInfo() != null || url.getRawFragment() != null) {
      throw new ServiceException(Kind.INVALID, "Give the server's URL without a token in it");
    } else if (url.getHost() == null
        || url.getRawQuery() != null
        || !String.valueOf(url.getScheme()).matches("https?")) {
      throw new ServiceException(Kind.INVALID, "'" + text + advice);
    } else if (url.getScheme().equals("http")
        && !url.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
      throw new ServiceException(
          Kind.INVALID, url + " would show your token to the network. Use its https:// address");
    }
    return url;
  }

  public static Path file(Map<String, String> environment) {
    return HomeFolder.CONFIG.in(environment).resolve("login.json");
  }

  public static Optional<Login> saved(Map<String, String> environment) throws IOException {
    Path file = file(environment);
    return Files.exists(file) ? ServerFolder.read(file, Login.class) : Optional.empty();
  }

  public void save(Map<String, String> environment) throws IOException {
    PrivateFiles.folder(HomeFolder.CONFIG.in(environment));
    ServerFolder.write(file(environment), this);
  }

  @Override
  public String toString() {
    return url;
  }
}
