package csgrid.cloud.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.server.http.RequestAllowance.Cost;
import csgrid.cloud.server.users.Caller;
import csgrid.cloud.server.users.Users;
import io.javalin.http.Context;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.codec.binary.StringUtils;

/** Lets a request reach its handler only with a good token, and within its user's allowance. */
final class RequestGate {
  private static final String RELEASE = "release";
  private static final int LARGE_BYTES = 64 << 10;
  private static final Set<String> SEARCHES = Set.of("/v1/commands", "/v1/report");

  private final Users users;
  private final byte[] ownersToken;
  private final Map<String, RequestAllowance> allowances = new ConcurrentHashMap<>();

  RequestGate(Users users, String ownersToken) {
    this.users = users;
    this.ownersToken = ownersToken.getBytes(UTF_8);
  }

  void enter(Context call) throws IOException, ServiceException {
    Caller caller = identify(call);
    call.attribute(
        RELEASE,
        allowances
            .computeIfAbsent(caller.name(), name -> new RequestAllowance(System::nanoTime))
            .admit(
                caller.owner() ? null : users.limitsOf(caller).requestsPerSecond(), costOf(call)));
    Calls.admit(call, caller, users.commands(caller));
  }

  void leave(Context call) {
    Runnable release = call.attribute(RELEASE);
    if (release != null) {
      release.run();
    }
  }

  private static Cost costOf(Context call) {
    if (call.req().getContentLengthLong() > LARGE_BYTES
        || call.header("Transfer-Encoding") != null) {
      return Cost.MEMORY;
    }
    return SEARCHES.contains(call.path()) || call.path().endsWith("/graph")
        ? Cost.SEARCH
        : Cost.LITTLE;
  }

  private Caller identify(Context call) throws IOException, ServiceException {
    // A browser adds a Basic password that it has learnt to the requests of other sites' pages too.
    String site = requireNonNullElse(call.header("Sec-Fetch-Site"), "none");
    if (!site.equals("same-origin") && !site.equals("none")) {
      throw new ServiceException(Kind.FORBIDDEN, "Pages of other sites may not call this server");
    }
    String token = tokenOf(requireNonNullElse(call.header("Authorization"), ""));
    if (MessageDigest.isEqual(token.getBytes(UTF_8), ownersToken)) {
      return Caller.OWNER;
    }
    Optional<Caller> holder = users.holderOf(token);
    if (holder.isPresent()) {
      return holder.get();
    }
    // With Basic a browser would ask for a password over the console's own form.
    boolean isBrowser = call.header("Sec-Fetch-Site") != null;
    call.header("WWW-Authenticate", isBrowser ? "Bearer" : "Basic realm=\"sga\"");
    if (!isBrowser) {
      call.res().addHeader("WWW-Authenticate", "Bearer");
    }
    if (token.isEmpty()) {
      throw new ServiceException(
          Kind.UNAUTHORIZED, "Give your token as a Bearer token, or as the password of Basic");
    }
    users.audit().refused("", "sign in", "from " + call.ip(), "The token is not known");
    throw new ServiceException(
        Kind.UNAUTHORIZED,
        "The server does not know this token. It may have been revoked: ask an administrator for a"
            + " new one");
  }

  private static String tokenOf(String header) {
    String[] parts = header.strip().split(" +", 2);
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
      return parts[1];
    } else if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      String pair =
          StringUtils.newStringUtf8(org.apache.commons.codec.binary.Base64.decodeBase64(parts[1]));
      return pair.substring(pair.indexOf(':') + 1);
    }
    return "";
  }
}
