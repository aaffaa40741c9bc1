package csgrid.cloud.core.faults;

import csgrid.cloud.core.graph.Upcoming;
import csgrid.cloud.core.model.Attempt;
import csgrid.cloud.core.model.CommandPhase;
import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.Control;
import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Intent;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.protocol.message.ImmutableCheckpoints;
import csgrid.cloud.protocol.message.ImmutableTask;
import csgrid.cloud.protocol.message.Outcome;
import csgrid.cloud.protocol.message.Samples;
import csgrid.cloud.protocol.message.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Submits and controls commands, and checks what the host is told of them. */
final class ModelUsers {
  static final String UNPUBLISHABLE = "a bug in publishing";

  /** Each restart may repeat a try, and a storm has far fewer restarts than this. */
  private static final int MOST_REFUSALS = 100;

  private final FaultSimulation world;
  private final Weather weather;
  private final List<String> ids = new ArrayList<>();
  private final Map<String, Task> tasks = new HashMap<>();

  /** Where the server holds the edges, each command's parents. */
  private final Map<String, List<String>> graph = new HashMap<>();

  private final Set<String> sentAhead = new HashSet<>();
  private final Map<String, Needs> needs = new HashMap<>();
  private final Map<String, CommandRecord> placed = new HashMap<>();
  private final Map<String, Intent> intents = new TreeMap<>();
  private final Map<String, Intent> savedIntents = new HashMap<>();
  private final Map<String, String> clients = new HashMap<>();
  private final Map<String, String> published = new HashMap<>();
  private final Map<String, String> reported = new HashMap<>();
  private final Map<String, Flaw> flaws = new HashMap<>();

  private final Map<String, Integer> refusals = new HashMap<>();

  /** What is wrong with a command, on every node and at every try. */
  private enum Flaw {
    INPUTS_TOO_LARGE,
    FILES_UNPUBLISHABLE,
    ALL_UNPUBLISHABLE
  }

  private String beingControlled = "";
  private boolean placedMeanwhile;

  ModelUsers(FaultSimulation world) {
    this.world = world;
    this.weather = world.weather;
    int spread = 1 + weather.upTo((int) Weather.STORM_MILLIS);
    for (int left = 1 + weather.upTo(10); left > 0; left--) {
      add(world.someNeeds(), false, weather.upTo(spread));
    }
    if (weather.has("queues") && weather.has("sweep")) {
      ImmutableNeeds alike = ImmutableNeeds.builder().user("u0").program("brief").build();
      int at = weather.upTo(spread);
      for (int left = 5 + weather.upTo(20); left > 0; left--) {
        add(alike, true, at);
      }
    }

    weather.scatter("resubmission", 3, () -> submit(anyId()));
    weather.scatter(
        "control",
        60,
        () -> control(anyId(), Control.values()[weather.upTo(Control.values().length)]));
    weather.after(Weather.STORM_MILLIS, () -> weather.every(20_000, this::letEverythingEnd));
  }

  private void add(ImmutableNeeds asked, boolean brief, long at) {
    String id = "c" + (ids.size() + 1);
    List<String> parents =
        !ids.isEmpty() && weather.has("edges") && weather.upTo(brief ? 8 : 2) == 0
            ? List.of(anyId(), anyId())
            : List.of();
    boolean serverHoldsEdges = weather.has("graph");
    graph.put(id, serverHoldsEdges ? parents.stream().distinct().toList() : List.of());
    needs.put(id, serverHoldsEdges ? asked : asked.withAfter(parents));
    ids.add(id);
    world.programs.add(id, brief);
    if (weather.strikes("flawed command", brief ? 3 : 20)) {
      flaws.put(id, Flaw.values()[weather.upTo(Flaw.values().length)]);
    }
    boolean inProject = weather.has("projects") && weather.upTo(2) == 0;
    ImmutableTask task =
        ImmutableTask.copyOf(inProject ? Samples.projectTask(id) : Samples.task(id));
    tasks.put(
        id,
        weather.has("checkpoints") && !brief
            ? task.withCheckpoints(ImmutableCheckpoints.builder().build())
            : task);
    weather.after(at, () -> weather.every(brief ? 10_000 : 5000, () -> !submit(id)));
  }

  /** What the server tells a scheduler of its graph. Here a failure blocks nothing. */
  List<Upcoming> future() {
    return ids.stream()
        .filter(id -> weather.has("graph") && !reported.containsKey(id))
        .map(id -> Upcoming.of(id, needs.get(id), graph.get(id)))
        .toList();
  }

  boolean fitsNoNode(String id) {
    return flaws.get(id) == Flaw.INPUTS_TOO_LARGE;
  }

  boolean refusesToPublish(CommandRecord command) {
    Flaw flaw = flaws.get(command.id());
    boolean refuses =
        flaw == Flaw.ALL_UNPUBLISHABLE
            || (flaw == Flaw.FILES_UNPUBLISHABLE && command.publishesFiles());
    if (refuses) {
      int times = refusals.merge(command.id(), 1, Integer::sum);
      weather.require(times <= MOST_REFUSALS, "Publishing went round in circles", command.id());
    }
    return refuses;
  }

  Set<String> unreported() {
    Set<String> left = new TreeSet<>(ids);
    left.removeAll(reported.keySet());
    return left;
  }

  void attemptBegins(String id) {
    weather.require(!published.containsKey(id), "A command ran after its outcome", id);
    if (id.equals(beingControlled)) {
      placedMeanwhile = true;
    } else {
      weather.require(
          intents.getOrDefault(id, Intent.RUN) == Intent.RUN, "A stopped command was placed", id);
    }
  }

  void shown(CommandRecord command) {
    world.gangs.shown(command);
    world.programs.shown(command);
    savedIntents.put(command.id(), command.intent());
    command
        .lastAttempt()
        .filter(Attempt::sentAhead)
        .ifPresent(attempt -> sentAhead.add(attempt.key()));
    weather.require(
        command.attempts().stream()
            .limit(Math.max(0, command.attempts().size() - 1))
            .noneMatch(attempt -> attempt.outcome().reason() == Outcome.Reason.FAILED),
        "What no node can run was tried again",
        command.id());
    command.lastAttempt().ifPresent(attempt -> checkTenancy(command, attempt));
    placed.compute(command.id(), (id, before) -> command.phase().isOnNode() ? command : null);
  }

  void checkBookings() {
    Map<String, Integer> cores = new HashMap<>();
    for (CommandRecord command : placed.values()) {
      Attempt whole = command.lastAttempt().orElseThrow();
      if (whole.members().isEmpty()) {
        book(command.needs(), whole, cores);
      }
      whole.members().stream()
          .filter(member -> member.phase().isOnNode())
          .forEach(member -> book(command.needs(), member.attempt(), cores));
    }
  }

  private void book(Needs asked, Attempt attempt, Map<String, Integer> cores) {
    String user = asked.user();
    int ofUser = cores.merge(user, asked.cores(), Integer::sum);
    // The node itself keeps those that were sent ahead within its room.
    boolean holds = !attempt.gaveWay() && !sentAhead.contains(attempt.key());
    int onNode = cores.merge(attempt.node(), holds ? asked.cores() : 0, Integer::sum);
    weather.require(
        ofUser <= world.limits.sharing().maxCoresOf(user), "A user passed the cap", user);
    weather.require(
        onNode <= world.cloud.coresOf(attempt.node()), "A machine was overbooked", attempt.node());
  }

  private void checkTenancy(CommandRecord command, Attempt attempt) {
    boolean singleUse = world.limits.catalogue().pools().get(0).singleUse();
    String client =
        singleUse ? attempt.key() : world.limits.keepsUsersApart() ? command.needs().user() : "";
    weather.require(
        clients.computeIfAbsent(attempt.node(), node -> client).equals(client),
        "A machine was shared against the rule",
        attempt.node());
  }

  void published(CommandRecord command) {
    String key = command.lastAttempt().map(Attempt::key).orElse("");
    String files = command.publishesFiles() ? key : "none";
    weather.require(
        published.computeIfAbsent(command.id(), id -> files).equals(files),
        "Files came from two attempts",
        command);
    weather.require(
        !command.publishesFiles() || command.outcome().equals(world.results.get(key)),
        "An outcome is not that of the files",
        command);
    if (command.publishesFiles()) {
      world.gangs.published(command);
    }
  }

  void reported(CommandRecord command) {
    world.programs.reported(command);
    String report = command.phase() + " " + command.outcome();
    boolean hasNoFiles = flaws.get(command.id()) == Flaw.ALL_UNPUBLISHABLE;
    weather.require(
        hasNoFiles || published.containsKey(command.id()), "A report overtook its files", command);
    weather.require(
        !refusals.containsKey(command.id()) || report.contains(UNPUBLISHABLE),
        "The cause of a loss was not given",
        command);
    weather.require(command.terminatedBecause() == null, "A half-made change went on", command);
    weather.require(
        reported.computeIfAbsent(command.id(), id -> report).equals(report),
        "A command had two outcomes",
        command);
    long faults =
        command.attempts().stream()
            .filter(attempt -> attempt.outcome().reason() == Outcome.Reason.NODE_FAULT)
            .count();
    int most = world.limits.maxAttempts();
    weather.require(faults <= most, "Too many attempts", command);
    weather.require(
        command.phase() != CommandPhase.LOST || faults == most || hasNoFiles,
        "A command was lost early",
        command);
  }

  private boolean submit(String id) {
    return reported.keySet().containsAll(graph.get(id))
        && world.server.submit(tasks.get(id), needs.get(id));
  }

  private void control(String id, Control action) {
    world.server.decide();
    Intent before = intents.getOrDefault(id, Intent.RUN);
    // The call may place the command, and only its answer tells whether that was allowed.
    beingControlled = id;
    placedMeanwhile = false;
    intents.put(
        id,
        switch (action) {
          case HOLD -> Intent.HOLD;
          case SUSPEND -> Intent.SUSPEND;
          case TERMINATE -> Intent.TERMINATE;
          default -> Intent.RUN;
        });
    switch (world.server.control(id, action)) {
      case REFUSED -> intents.put(id, before);
      case IN_DOUBT -> intents.put(id, Intent.RUN);
      default -> weather.note(action + " " + id);
    }
    beingControlled = "";
    if (placedMeanwhile) {
      weather.require(intents.get(id) == Intent.RUN, "A stopped command was placed", id);
    }
  }

  private boolean letEverythingEnd() {
    for (String id : unreported()) {
      Intent saved = savedIntents.get(id);
      if (saved != null && saved != Intent.TERMINATE && world.programs.isEndless(id)) {
        control(id, Control.TERMINATE);
      } else if (saved == Intent.HOLD || saved == Intent.SUSPEND) {
        control(id, saved == Intent.HOLD ? Control.RELEASE : Control.RESUME);
      }
    }

    return true;
  }

  String anyId() {
    return ids.get(weather.upTo(ids.size()));
  }
}
