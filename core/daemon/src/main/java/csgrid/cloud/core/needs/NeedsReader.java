package csgrid.cloud.core.needs;

import csgrid.cloud.core.model.ImmutableNeeds;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.model.ResourceVector;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.Secret;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.settings.ValueType;
import csgrid.cloud.store.object.BoundedCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out a command's needs. Its own parameters come first, and then the administrator's rule for
 * its program, since an unchanged CSGrid sends no such parameters.
 */
public final class NeedsReader {
  static final String RULE_PREFIX = ProgramRule.PREFIX;
  private static final String OWN_PREFIX = "sga_";
  private static final int REMEMBERED = 32;
  private static final Setting<String> POOL = Setting.of("pool", ValueType.TEXT, "a pool's name");
  private static final Setting<Integer> CORES =
      Setting.of("cores", ValueType.integer(1, 10_000), "the cores that the command uses");
  private static final Setting<Integer> NODES =
      Setting.of("nodes", ValueType.integer(1, 250), "how many machines the command starts on");
  private static final Setting<Integer> MIN_NODES =
      Setting.of(
          "min_nodes", ValueType.integer(1, 250), "the fewest machines that it may shrink to");
  private static final Setting<Integer> MAX_NODES =
      Setting.of("max_nodes", ValueType.integer(1, 500), "the most machines that it may grow to");
  private static final Setting<Integer> MEMORY =
      Setting.of(
          "memory_mb",
          ValueType.integer(1, 100_000_000),
          "the most megabytes that the command holds");
  private static final Setting<Integer> DISK =
      Setting.of(
          "disk_gb",
          ValueType.integer(1, 1_000_000),
          "the gigabytes of disk that its machine must have");
  private static final Setting<List<String>> TAGS =
      Setting.of("tags", ValueType.NAMES, "the software that its machine must have");
  private static final Setting<Boolean> SPOT =
      Setting.of("spot", ValueType.YES_OR_NO, "whether it may run on a spot machine");
  private static final Setting<Needs.Preference> PREFER =
      Setting.of(
          "prefer",
          ValueType.oneOf(Needs.Preference.class),
          "what decides between the pools that fit");
  private static final Setting<Integer> PRIORITY =
      Setting.of(
          "priority", ValueType.integer(-100, 100), "the command's priority; higher goes first");
  private static final Setting<Boolean> INTERACTIVE =
      Setting.of("interactive", ValueType.YES_OR_NO, "whether a person is waiting for it");
  private static final Setting<Duration> WALL_TIME =
      Setting.of("wall_time", ValueType.DURATION, "how long the command may run");
  private static final ValueType<Integer> UNITS = ValueType.integer(0, 1_000_000);
  private static final Setting<Integer> GPUS =
      Setting.of("gpus", ValueType.integer(0, 1000), "the GPUs that it uses on each machine");
  private static final Setting<Integer> RESOURCE =
      Setting.of("resource_KIND", UNITS, "the units that it uses of a pool's resource KIND");
  private static final Setting<Integer> RETRIES =
      Setting.of(
          "retries", ValueType.integer(0, 100), "how many more times it runs after a failed exit");
  private static final Setting<Integer> MAX_MEMORY =
      Setting.of(
          "max_memory_mb", MEMORY.type(), "the most megabytes that a retry of it may be given");

  /** A key comes before any with which it ends. */
  private static final List<String> KEYS =
      Stream.of(
              POOL,
              MIN_NODES,
              MAX_NODES,
              NODES,
              CORES,
              MAX_MEMORY,
              MEMORY,
              DISK,
              GPUS,
              TAGS,
              SPOT,
              PREFER,
              PRIORITY,
              INTERACTIVE,
              WALL_TIME,
              RETRIES,
              SoftwareRequest.IMAGE,
              SoftwareRequest.REGISTRY_LOGIN,
              SoftwareRequest.MOUNT,
              SoftwareRequest.NETWORK,
              SoftwareRequest.CHECKPOINT,
              SoftwareRequest.CHECKPOINT_INTERVAL)
          .map(Setting::key)
          .collect(Collectors.toList());

  private static final List<String> RULE_KEYS =
      Stream.concat(KEYS.stream(), Stream.of(ProgramRule.USERS.key())).collect(Collectors.toList());

  private static final List<String> PARAMETERS =
      Stream.concat(KEYS.stream(), Stream.of("after"))
          .map(key -> OWN_PREFIX + key)
          .collect(Collectors.toList());

  /** A rule's key that ends in a name of the administrator's choice. */
  private static final Pattern OPEN_ENDED = Pattern.compile("(.+?)_(env|secret|resource)_.+");

  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private final Map<String, ProgramRule> rules = new HashMap<>();
  private final SoftwareSettings allowed;
  private final BoundedCache<Object, Request> recent = new BoundedCache<>(REMEMBERED, each -> 1);

  /** What a command asks for, and the software that its rule adds. */
  static final class Request {
    final ImmutableNeeds needs;
    final SoftwareRequest own;
    final SoftwareRequest rule;

    Request(ImmutableNeeds needs, SoftwareRequest own, SoftwareRequest rule) {
      this.needs = needs;
      this.own = own;
      this.rule = rule;
    }
  }

  /** Reads the rules, whose keys are {@code sga_program_NAME_cores} and so on. */
  public NeedsReader(Settings settings, Function<Needs, Optional<String>> misfit) {
    allowed = new SoftwareSettings(settings);
    Map<String, List<String>> keysByProgram = new TreeMap<>();
    for (String key : settings.keysUnder(RULE_PREFIX)) {
      Optional<String> program = programOfKey(key.substring(RULE_PREFIX.length()));
      if (program.isPresent()) {
        keysByProgram.computeIfAbsent(program.get(), name -> new ArrayList<>()).add(key);
      } else {
        settings.reject(
            text(key),
            "is not a rule. Write sga_program_NAME_ and one of "
                + String.join(", ", RULE_KEYS)
                + ", env_VARIABLE, secret_VARIABLE, resource_KIND");
      }
    }
    keysByProgram.forEach(
        (program, keys) -> {
          String prefix = ProgramRule.prefixOf(program);
          Needs needs = overlay(Needs.none(), settings, prefix, keys);
          List<String> users = settings.find(ProgramRule.USERS.under(prefix)).orElse(null);
          rules.put(program, new ProgramRule(needs, softwareOfRule(settings, prefix, keys), users));
          misfit.apply(needs).ifPresent(reason -> settings.reject(text(keys.get(0)), reason));
        });
  }

  /** Checks every parameter, and that the program's rule is for this user. It reads no file. */
  public ImmutableNeeds read(Requester requester, String program, Map<String, String> parameters)
      throws SettingsException {
    return request(requester, program, parameters).needs.withUser(requester.name());
  }

  SoftwareSettings allowed() {
    return allowed;
  }

  /** A server asks several times for each command, so the latest answers are kept. */
  Request request(Requester requester, String program, Map<String, String> parameters)
      throws SettingsException {
    ProgramRule rule = rules.getOrDefault(program, ProgramRule.NONE);
    rule.admit(requester, program, allowed);
    List<Object> key = Arrays.asList(program, new HashMap<>(parameters));
    Request request = recent.find(key);
    if (request == null) {
      request = parse(program, rule, parameters);
      if (parameters.keySet().stream().noneMatch(Parameters::isSecret)) {
        recent.keep(key, request);
      }
    }
    return request;
  }

  private Request parse(String program, ProgramRule rule, Map<String, String> parameters)
      throws SettingsException {
    Settings settings = settingsOf(parameters);
    ImmutableNeeds needs =
        overlay(rule.needs, settings, OWN_PREFIX, settings.keysUnder(OWN_PREFIX));
    SoftwareRequest software = ownSoftware(settings, parameters);
    List<String> after =
        Stream.of(settings.find(text(Parameters.AFTER)).orElse("").split(",", -1))
            .map(String::trim)
            .filter(id -> !id.isEmpty())
            .collect(Collectors.toList());
    settings.check();
    if (needs.mostNodes() == 1 && settings.text(NODES.under(OWN_PREFIX)).isPresent()) {
      needs = needs.withMaxNodes(1);
    }
    return new Request(needs.withProgram(program).withAfter(after), software, rule.software);
  }

  /** Variables and secrets are left out, since their names and values count letter for letter. */
  private static Settings settingsOf(Map<String, String> parameters) {
    Map<String, String> plain = new HashMap<>(parameters);
    plain.keySet().removeIf(key -> Parameters.isSecret(key) || isVariable(key));
    return Settings.ofParameters(plain, PARAMETERS);
  }

  private static boolean isVariable(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith(Parameters.ENV_PREFIX);
  }

  private SoftwareRequest ownSoftware(Settings settings, Map<String, String> parameters) {
    ImmutableSoftwareRequest.Builder own = SoftwareRequest.read(settings, OWN_PREFIX);
    Map<String, String> variables = new TreeMap<>();
    Map<String, String> secrets = new TreeMap<>();
    parameters.forEach(
        (key, value) -> {
          if (key.equalsIgnoreCase(Parameters.REGISTRY_LOGIN)) {
            own.registryLogin(value);
          } else if (Parameters.isSecret(key)) {
            secrets.put(variableIn(key, Parameters.SECRET_PREFIX, settings), value);
          } else if (isVariable(key)) {
            variables.put(variableIn(key, Parameters.ENV_PREFIX, settings), value);
            if (value.indexOf('\0') >= 0) {
              settings.reject(text(key), "holds a NUL, which no variable can");
            }
          }
        });
    SoftwareRequest request = own.environment(variables).secrets(secrets).build();
    if (request.network().orElse(false) && !allowed.networkOnRequest) {
      settings.reject(
          text(Parameters.NETWORK),
          "commands may not have the network here. The administrator can allow it with "
              + CommandSettings.NETWORK.key()
              + "=request");
    }
    return request;
  }

  private static SoftwareRequest softwareOfRule(
      Settings settings, String prefix, List<String> keys) {
    ImmutableSoftwareRequest.Builder rule = SoftwareRequest.read(settings, prefix);
    for (String key : keys) {
      String value = settings.get(text(key));
      String parameter = OWN_PREFIX + key.substring(prefix.length());
      if (isVariable(parameter)) {
        rule.putEnvironment(variableIn(key, prefix + "env_", settings), value);
      } else if (Parameters.isSecret(parameter) && !Secret.isReference(value)) {
        settings.reject(text(key), "must say where the secret is, as file:PATH or env:NAME");
      } else if (parameter.equals(Parameters.REGISTRY_LOGIN)) {
        rule.registryLogin(value);
      } else if (Parameters.isSecret(parameter)) {
        rule.putSecrets(variableIn(key, prefix + "secret_", settings), value);
      }
    }
    return rule.build();
  }

  private static String variableIn(String key, String prefix, Settings settings) {
    String name = key.substring(prefix.length());
    if (!VARIABLE.matcher(name).matches()) {
      settings.reject(
          text(key),
          "does not name a variable. Use letters, digits and underscores, and no digit first");
    }
    return name;
  }

  private static Setting<String> text(String key) {
    return Setting.of(key, ValueType.TEXT, "");
  }

  private static Map<String, Integer> counted(
      Needs base, Settings settings, String prefix, List<String> keys) {
    Map<String, Integer> counted = new TreeMap<>(base.resources().counted());
    String family = prefix + "resource_";
    for (String key : keys) {
      if (key.startsWith(family)) {
        counted.put(
            key.substring(family.length()).toLowerCase(Locale.ROOT),
            settings.get(Setting.of(key, UNITS, RESOURCE.description())));
      }
    }
    settings.find(GPUS.under(prefix)).ifPresent(gpus -> counted.put(ResourceVector.GPUS, gpus));
    counted.values().removeIf(units -> units == 0);
    return counted;
  }

  private static ImmutableNeeds overlay(
      Needs base, Settings settings, String prefix, List<String> keys) {
    ImmutableNeeds.Builder needs = ImmutableNeeds.builder().from(base);
    settings.find(POOL.under(prefix)).ifPresent(needs::pool);
    needs.resources(
        base.resources()
            .withCores(settings.find(CORES.under(prefix)).orElse(base.cores()))
            .withMemoryMb(settings.find(MEMORY.under(prefix)).orElse(base.memoryMb()))
            .withDiskGb(settings.find(DISK.under(prefix)).orElse(base.diskGb()))
            .withCounted(counted(base, settings, prefix, keys)));
    settings.find(RETRIES.under(prefix)).ifPresent(needs::retries);
    settings.find(MAX_MEMORY.under(prefix)).ifPresent(needs::maxMemoryMb);
    settings.find(TAGS.under(prefix)).ifPresent(needs::addAllTags);
    settings.find(SPOT.under(prefix)).ifPresent(needs::allowsSpot);
    settings.find(PREFER.under(prefix)).ifPresent(needs::preference);
    settings.find(PRIORITY.under(prefix)).ifPresent(needs::priority);
    settings.find(INTERACTIVE.under(prefix)).ifPresent(needs::interactive);
    settings
        .find(WALL_TIME.under(prefix))
        .ifPresent(limit -> needs.wallLimitMillis(limit.toMillis()));
    settings.find(MIN_NODES.under(prefix)).ifPresent(needs::minNodes);
    settings.find(MAX_NODES.under(prefix)).ifPresent(needs::maxNodes);
    int unstated = Math.max(base.nodes(), needs.build().minNodes());
    ImmutableNeeds all = needs.nodes(settings.find(NODES.under(prefix)).orElse(unstated)).build();
    if (all.nodes() < all.fewestNodes() || all.nodes() > all.mostNodes()) {
      settings.reject(
          NODES.under(prefix),
          "must lie between "
              + prefix
              + "min_nodes and "
              + prefix
              + "max_nodes. Change one of them");
    }
    return all;
  }

  private static Optional<String> programOfKey(String rest) {
    for (String key : RULE_KEYS) {
      if (rest.endsWith("_" + key)) {
        return Optional.of(rest.substring(0, rest.length() - key.length() - 1));
      }
    }
    Matcher openEnded = OPEN_ENDED.matcher(rest);
    return openEnded.matches() ? Optional.of(openEnded.group(1)) : Optional.empty();
  }
}
