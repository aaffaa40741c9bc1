package csgrid.cloud.local.compute;

import static csgrid.cloud.local.compute.ResourceGroup.MACHINES_PATH;

import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.local.http.Reply;
import csgrid.cloud.local.http.Request;
import csgrid.cloud.local.roles.Authorizer;
import csgrid.cloud.local.security.TokenIssuer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Azure Resource Manager's routes for virtual machines, and for reading what they need. */
public final class ComputeApi {
  private static final String BEARER = "Bearer ";
  private static final String OPERATIONS_PATH =
      ResourceGroup.SUBSCRIPTION_PATH
          + "/providers/Microsoft.Compute/locations/"
          + ResourceGroup.LOCATION
          + "/operations";
  private static final Pattern MACHINE = member(MACHINES_PATH);
  private static final Pattern DIAGNOSTICS =
      Pattern.compile(MACHINE.pattern() + "/retrieveBootDiagnosticsData", Pattern.CASE_INSENSITIVE);
  private static final Pattern CONSOLE = member("/consoles");
  private static final Pattern OPERATION = member(OPERATIONS_PATH);

  /** Far below Azure's, so that a client that ignores paging fails with a few machines. */
  private static final int PAGE_SIZE = 3;

  private final Fleet fleet;
  private final TokenIssuer issuer;
  private final ApiFaults faults;
  private final Authorizer roles;
  private final Duration deletionWait;
  private final MachineLimits machineLimits = new MachineLimits();
  private final TokenBucket reads = new TokenBucket(250, 25, System::nanoTime);
  private final TokenBucket writes = new TokenBucket(200, 10, System::nanoTime);

  private volatile List<ObjectNode> lastListing = List.of();

  /** A deletion that takes longer than {@code deletionWait} must be polled, as all are in Azure. */
  public ComputeApi(
      Fleet fleet, TokenIssuer issuer, ApiFaults faults, Authorizer roles, Duration deletionWait) {
    this.deletionWait = deletionWait;
    this.roles = roles;
    this.faults = faults;
    this.fleet = fleet;
    this.issuer = issuer;
  }

  public Reply answer(Request request) {
    try {
      Matcher console = CONSOLE.matcher(request.path());
      if (console.matches()) {
        return console(request, find(console.group(1)));
      }
      Actions rights = new Actions(roles, authenticate(request));
      if (!request.query().containsKey("api-version")) {
        throw new ApiException(400, "MissingApiVersionParameter", "The query needs api-version");
      }
      rights.require(request);
      faults.admit(request);
      (request.method().equals("GET") ? reads : writes).take();
      return faults.amend(request, route(request, rights));
    } catch (ApiException e) {
      return faults.counted(e.reply());
    }
  }

  /** Returns the token. */
  private String authenticate(Request request) throws ApiException {
    String authorization = request.header("Authorization");
    Set<String> audiences =
        Set.of(
            request.origin().toString(),
            "https://management.azure.com",
            "https://management.core.windows.net");
    if (!authorization.startsWith(BEARER)
        || !issuer.accepts(authorization.substring(BEARER.length()), audiences)) {
      throw new ApiException(
          401,
          "InvalidAuthenticationToken",
          "The bearer token is missing or expired, or is not this cloud's token for "
              + request.origin());
    }
    return authorization.substring(BEARER.length());
  }

  private Reply route(Request request, Actions rights) throws ApiException {
    Matcher machine = MACHINE.matcher(request.path());
    if (machine.matches()) {
      return machine(request, machine.group(1), rights);
    }
    Matcher diagnostics = DIAGNOSTICS.matcher(request.path());
    if (diagnostics.matches() && request.method().equals("POST")) {
      return diagnostics(request, find(diagnostics.group(1)));
    }
    boolean get = request.method().equals("GET");
    if (get && request.path().equalsIgnoreCase(MACHINES_PATH)) {
      return list(request);
    }
    Matcher operation = OPERATION.matcher(request.path());
    if (get && operation.matches()) {
      return poll(operation.group(1));
    }
    Object described =
        get ? new Catalogue(fleet, rights.allowedOnMachines()).describe(request.path()) : null;
    if (described != null) {
      return Reply.json(200, described);
    }
    throw new ApiException(
        404, "ResourceGroupNotFound", "The local cloud serves only " + MACHINES_PATH);
  }

  private Reply machine(Request request, String name, Actions rights) throws ApiException {
    machineLimits.admit(request, name);
    return switch (request.method()) {
      case "PUT" -> put(request, name, rights);
      case "GET" -> Reply.json(200, find(name).describe());
      case "DELETE" -> delete(request, name, rights);
      default -> throw new ApiException(405, "MethodNotAllowed", "Use PUT, GET or DELETE");
    };
  }

  private Machine find(String name) throws ApiException {
    return fleet.find(name).orElseThrow(() -> missing(name));
  }

  private static Reply diagnostics(Request request, Machine machine) throws ApiException {
    if (!machine.spec().hasBootDiagnostics()) {
      throw new ApiException(409, "OperationNotAllowed", "Boot diagnostics are off for this VM");
    }
    String address =
        request.origin() + "/consoles/" + machine.name() + "?sig=" + machine.consoleKey();
    return Reply.json(200, Map.of("serialConsoleLogBlobUri", address));
  }

  private static Reply console(Request request, Machine machine) {
    return machine.consoleKey().equals(request.query().get("sig"))
        ? new Reply(200, Map.of(), machine.host().console())
        : Reply.empty(403);
  }

  private Reply put(Request request, String name, Actions rights) throws ApiException {
    MachineSpec spec = MachineSpec.parse(name, request.body());
    rights.requirePartsOf(spec);
    Fleet.Put put = fleet.put(spec);
    if (put.replyLost()) {
      return Reply.LOST;
    }
    Reply reply = Reply.json(put.created() ? 201 : 200, put.machine().describe());
    return withOperation(reply, request, put.machine().creation());
  }

  private Reply delete(Request request, String name, Actions rights) throws ApiException {
    rights.requireDeletionOfParts();
    fleet.faults().admitDelete(name);
    return fleet
        .delete(name)
        .map(
            deletion ->
                !deletionWait.isZero() && deletion.awaitSuccess(deletionWait)
                    ? Reply.empty(200)
                    : withOperation(Reply.empty(202), request, deletion))
        .orElse(Reply.empty(204));
  }

  private Reply list(Request request) {
    String after = request.query().getOrDefault("skiptoken", "");
    if (faults.hasEmptyPages() && !request.query().containsKey("filled")) {
      String next = link(request, MACHINES_PATH) + "&filled=true&skiptoken=" + after;
      return Reply.json(200, Map.of("value", List.of(), "nextLink", next));
    }
    if (!faults.hasFrozenListings()) {
      lastListing = fleet.all().stream().map(Machine::describe).toList();
    }
    // Pages go by name, so that a listing survives deletions between them.
    List<ObjectNode> found =
        lastListing.stream()
            .filter(vm -> nameOf(vm).compareToIgnoreCase(after) > 0 && !faults.omits(nameOf(vm)))
            .toList();
    Map<String, Object> page = new HashMap<>();
    page.put("value", found.stream().limit(PAGE_SIZE).toList());
    if (found.size() > PAGE_SIZE) {
      String last = nameOf(found.get(PAGE_SIZE - 1));
      page.put("nextLink", link(request, MACHINES_PATH) + "&skiptoken=" + last);
    }
    return Reply.json(200, page);
  }

  private static String nameOf(ObjectNode machine) {
    return machine.path("name").asText();
  }

  private Reply poll(String id) throws ApiException {
    Operation operation = fleet.operation(id).orElseThrow(() -> missing(id));
    return withRetryAfter(Reply.json(200, operation.describe()));
  }

  private static Reply withOperation(Reply reply, Request request, Operation operation) {
    return withRetryAfter(reply)
        .withHeader("Azure-AsyncOperation", link(request, OPERATIONS_PATH + "/" + operation.id()));
  }

  private static Reply withRetryAfter(Reply reply) {
    return reply.withHeader("Retry-After", "1");
  }

  private static String link(Request request, String path) {
    return request.origin() + path + "?api-version=" + request.query().get("api-version");
  }

  private static ApiException missing(String name) {
    return new ApiException(404, "ResourceNotFound", "'" + name + "' was not found");
  }

  private static Pattern member(String collection) {
    return Pattern.compile(Pattern.quote(collection) + "/([^/]+)", Pattern.CASE_INSENSITIVE);
  }
}
