package csgrid.cloud.server.graph;

import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.core.needs.SecretParameters;
import csgrid.cloud.core.needs.Software;
import csgrid.cloud.files.Hash;
import csgrid.cloud.server.api.ApiJson;
import csgrid.cloud.server.api.CommandSpec;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.sga.Demands;
import csgrid.cloud.server.sga.Sender;
import csgrid.cloud.server.sga.Senders;
import csgrid.cloud.server.sga.Sga;
import csgrid.cloud.server.state.ServerState;
import csgrid.cloud.server.state.StoredCommand;
import csgrid.cloud.server.state.StoredSubmission;
import csgrid.cloud.server.state.SubmissionTable.PlacedSoftware;
import csgrid.cloud.server.work.KeyedLocks;
import csgrid.cloud.store.object.BoundedCache;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** What commands take from their submission: the demands, and the software on each SGA. */
public final class Supplies {
  private static final Set<String> SOFTWARE =
      Set.of(
          Parameters.IMAGE,
          Parameters.MOUNT,
          Parameters.NETWORK,
          Parameters.CHECKPOINT,
          Parameters.CHECKPOINT_INTERVAL);

  private static final int KINDS_REMEMBERED = 256;

  private final ServerState state;
  private final Senders senders;
  private final SecretParameters secrets;
  private final KeyedLocks loading = new KeyedLocks();
  private final BoundedCache<Object, Loaded> recent =
      new BoundedCache<>(KINDS_REMEMBERED, each -> 1);

  private record Loaded(Software software, String identity) {}

  public Supplies(ServerState state, Senders senders, Path serverFolder) {
    this.state = state;
    this.senders = senders;
    this.secrets = new SecretParameters(serverFolder.resolve("secrets.key"));
  }

  /** The form in which parameters may be stored. */
  public Map<String, String> seal(Map<String, String> parameters) throws IOException {
    return secrets.seal(parameters);
  }

  public Sender senderOf(StoredSubmission submission) {
    return senders.of(submission.request());
  }

  /** Is equal for commands of a submission that have the same demands and software. */
  public static Object kindOf(StoredCommand command) {
    return List.of(
        command.spec().program(), withoutVariables(command.spec()), command.run().generation());
  }

  /** A command's own parameters over its submission's, with their secrets sealed. */
  public static Map<String, String> parameters(Submission submission, Map<String, String> own) {
    Map<String, String> all = new TreeMap<>(submission.parameters());
    own.forEach(
        (key, value) ->
            all.merge(
                key,
                value,
                (shared, mine) -> key.equals(Parameters.MOUNT) ? shared + ":" + mine : mine));
    return all;
  }

  public static String program(Submission submission, CommandSpec spec) {
    return spec.program().isEmpty() ? submission.program() : spec.program();
  }

  /** Its own variables. They are no part of its demands, so that commands stay alike. */
  public static Map<String, String> variables(CommandSpec spec) {
    Map<String, String> variables = new LinkedHashMap<>();
    spec.parameters()
        .forEach(
            (key, value) -> {
              if (key.startsWith(Parameters.ENV_PREFIX)) {
                variables.put(key.substring(Parameters.ENV_PREFIX.length()), value);
              }
            });
    variables.putAll(spec.values());
    return variables;
  }

  public Demands demands(StoredSubmission submission, StoredCommand command) throws IOException {
    Submission request = submission.request();
    Map<String, String> all = parameters(request, withoutVariables(command.spec()));
    // The server keeps the edges itself.
    all.remove(Parameters.AFTER);
    return new Demands(
        request.user(),
        senderOf(submission).isAdministrator(),
        program(request, command.spec()),
        secrets.open(all),
        false);
  }

  /** Whether the parameters bring anything but variables. */
  static boolean bringsSoftware(Submission submission, CommandSpec spec) {
    return parameters(submission, spec.parameters()).keySet().stream()
        .anyMatch(Supplies::isSoftware);
  }

  /** Loads it into the SGA's store when it is first asked for. An image's tag is resolved once. */
  public Software software(
      StoredSubmission submission, StoredCommand command, Sga sga, Consumer<String> warnings)
      throws IOException {
    return recall(submission, command, sga, warnings).software();
  }

  /** The hash of all in a command's software that can change its result. */
  String softwareIdentity(StoredSubmission submission, StoredCommand command, Sga sga)
      throws IOException {
    return recall(submission, command, sga, warning -> {}).identity();
  }

  private Loaded recall(
      StoredSubmission submission, StoredCommand command, Sga sga, Consumer<String> warnings)
      throws IOException {
    Object key = List.of(submission.id(), sga.identity().name(), kindOf(command));
    Loaded known = recent.find(key);
    if (known != null) {
      return known;
    }
    Software software = findOrLoad(submission, command, sga, warnings);
    return recent.keep(key, new Loaded(software, software.identity()));
  }

  private Software findOrLoad(
      StoredSubmission submission, StoredCommand command, Sga sga, Consumer<String> warnings)
      throws IOException {
    Map<String, String> sealed = parameters(submission.request(), command.spec().parameters());
    sealed.keySet().removeIf(key -> !isSoftware(key));
    String name = sga.identity().name();
    long generation = command.run().generation();
    List<Object> facts =
        List.of(generation, name, program(submission.request(), command.spec()), sealed);
    String key = Hash.of(ApiJson.MAPPER.writeValueAsBytes(facts)).toString();
    Optional<PlacedSoftware> known = state.submissions().software(submission.id(), key);
    if (known.isPresent()) {
      return known.get().software();
    }
    return loading.holding(
        submission.id(),
        () -> {
          PlacedSoftware placed = state.submissions().software(submission.id(), key).orElse(null);
          if (placed == null) {
            placed = new PlacedSoftware(load(submission, command, sga), name);
            placed.software().warnings().forEach(warnings);
            if (!placed.software().equals(Software.none())) {
              state.submissions().saveSoftware(submission.id(), key, placed);
            }
          }
          return placed.software();
        });
  }

  private Software load(StoredSubmission submission, StoredCommand command, Sga sga)
      throws IOException {
    Demands demands = demands(submission, command);
    Map<String, String> parameters = new HashMap<>(demands.parameters());
    String imageKey = command.run().generation() + " " + parameters.get(Parameters.IMAGE);
    if (parameters.containsKey(Parameters.IMAGE)) {
      state
          .submissions()
          .pinnedImage(submission.id(), imageKey)
          .ifPresent(pinned -> parameters.put(Parameters.IMAGE, pinned));
    }
    Software software = sga.software(demands.withParameters(parameters), senderOf(submission));
    String pinned = software.pinnedImage();
    if (pinned != null) {
      state.submissions().savePinnedImage(submission.id(), imageKey, pinned);
    }
    return software;
  }

  /**
   * An SGA reads keys in any case. Only a variable that is spelt as usual goes with its command.
   */
  private static boolean isSoftware(String key) {
    String usual = key.strip().toLowerCase(Locale.ROOT);
    return SOFTWARE.contains(usual)
        || Parameters.isSecret(usual)
        || (usual.startsWith(Parameters.ENV_PREFIX) && !key.startsWith(Parameters.ENV_PREFIX));
  }

  private static Map<String, String> withoutVariables(CommandSpec spec) {
    Map<String, String> own = new HashMap<>(spec.parameters());
    own.keySet().removeIf(key -> key.startsWith(Parameters.ENV_PREFIX));
    return own;
  }
}
