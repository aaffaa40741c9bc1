package csgrid.cloud.core.needs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.files.Hash;
import csgrid.cloud.files.Json;
import csgrid.cloud.files.disk.RealPath;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.images.ImageName;
import csgrid.cloud.images.ImageStore;
import csgrid.cloud.images.PulledImage;
import csgrid.cloud.protocol.message.ImmutableCheckpoints;
import csgrid.cloud.protocol.message.ImmutableMount;
import csgrid.cloud.protocol.secret.ImmutableSealedSecrets;
import csgrid.cloud.protocol.secret.SealedSecrets;
import csgrid.cloud.settings.Secret;
import csgrid.cloud.settings.SettingsException;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.StoredTree;
import csgrid.cloud.store.TreeStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts the software that commands ask for into one SGA's store. It is thread-safe. */
public final class SoftwareLoader {
  /** They travel in the order that starts the command, beside its words. */
  private static final int MOST_SECRET_BYTES = 64 << 10;

  private final NeedsReader reader;
  private final @Nullable FileStore store;
  private final @Nullable ImageStore images;
  private final Path keyFile;

  /**
   * Clears what an earlier run left half done.
   *
   * @param store null where commands work on the user's own files
   * @param folder this SGA's alone, for its notes on images
   */
  public SoftwareLoader(NeedsReader reader, @Nullable FileStore store, Path folder)
      throws IOException {
    this.reader = reader;
    this.store = store;
    this.images = store == null ? null : new ImageStore(store, folder, reader.allowed().images);
    this.keyFile = folder.resolveSibling(SealedSecrets.KEY_FILE_NAME);
  }

  /** What the users of CSGrid may name: only the folders that the administrator has shared. */
  public Sources sharedFolders() {
    return reader.allowed().sharedFolders;
  }

  /** The command's own parameters, over the rule for its program. It may take minutes. */
  public Software load(
      Requester requester, String program, Map<String, String> parameters, Sources sources)
      throws IOException, SettingsException {
    NeedsReader.Request request = reader.request(requester, program, parameters);
    SoftwareRequest own = request.own;
    SoftwareRequest rule = request.rule;
    String user = requester.name();
    ImmutableSoftware.Builder software = ImmutableSoftware.builder();
    addVariables(software, rule, own, sources);
    software.network(either(own, rule, SoftwareRequest::network).orElse(false));
    either(own, rule, SoftwareRequest::checkpoints)
        .ifPresent(
            paths -> {
              ImmutableCheckpoints.Builder saved = ImmutableCheckpoints.builder().paths(paths);
              either(own, rule, SoftwareRequest::checkpointInterval)
                  .ifPresent(interval -> saved.intervalMillis(interval.toMillis()));
              software.checkpoints(saved.build());
            });

    Map<String, Sources> mounts = new TreeMap<>();
    rule.mounts().forEach(path -> mounts.put(path, Sources.LOCAL));
    own.mounts().forEach(path -> mounts.put(path, sources));
    for (Map.Entry<String, Sources> mount : mounts.entrySet()) {
      addMount(software, mount.getKey(), mount.getValue());
    }

    // A rule's login is only ever shown to the registry of the rule's image.
    if (own.image().isPresent()) {
      String login =
          own.registryLogin().isPresent()
              ? ownSecret(Parameters.REGISTRY_LOGIN, own.registryLogin().get(), sources)
              : null;
      PulledImage pulled = pull(user, own.image().get(), login, sources);
      software.image(pulled.image()).pinnedImage(pulled.pinned());
    } else if (rule.image().isPresent()) {
      String login =
          rule.registryLogin().isPresent()
              ? Parameters.read("The rule's login", rule.registryLogin().get())
              : null;
      software.image(pull(user, rule.image().get(), login, Sources.LOCAL).image());
    }
    return software.build();
  }

  private void addVariables(
      ImmutableSoftware.Builder software,
      SoftwareRequest rule,
      SoftwareRequest own,
      Sources sources)
      throws IOException {
    Map<String, String> variables = new TreeMap<>(rule.environment());
    variables.putAll(own.environment());
    Map<String, String> secrets = new TreeMap<>();
    for (Map.Entry<String, String> secret : rule.secrets().entrySet()) {
      if (!own.environment().containsKey(secret.getKey())) {
        secrets.put(secret.getKey(), Parameters.read("The rule's secret", secret.getValue()));
      }
    }
    for (Map.Entry<String, String> secret : own.secrets().entrySet()) {
      String key = Parameters.SECRET_PREFIX + secret.getKey();
      secrets.put(secret.getKey(), ownSecret(key, secret.getValue(), sources));
    }
    software.environment(variables);
    if (secrets.isEmpty()) {
      return;
    }
    String all = String.join("", secrets.values());
    if (all.getBytes(UTF_8).length > MOST_SECRET_BYTES || all.indexOf('\0') >= 0) {
      throw new IOException(
          "A command's secrets are variables, so they may hold no NUL and at most 64 KB in all");
    }
    SealedSecrets sealed = SealedSecrets.seal(secrets, keyFile);
    String pepper = ImmutableSealedSecrets.copyOf(sealed).withSalt("digest").readKey();
    String keyed = pepper + Json.MAPPER.writeValueAsString(secrets);
    software.secrets(sealed).secretsDigest(Hash.of(keyed.getBytes(UTF_8)).toString());
  }

  private static String ownSecret(String key, String text, Sources sources) throws IOException {
    if (Parameters.carriesValue(text)) {
      return Parameters.carried(key, text);
    }
    if (text.startsWith(Secret.FILE_PREFIX)) {
      RealPath file = sources.resolve(text.substring(Secret.FILE_PREFIX.length()));
      try (InputStream content = file.read()) {
        return Secret.read(content, file.path()).reveal();
      } catch (IllegalArgumentException e) {
        throw new IOException(key + ": " + e.getMessage(), e);
      }
    }
    throw new IOException(
        key + " must be file:PATH. Only the administrator's rules can read the server's variables");
  }

  private void addMount(ImmutableSoftware.Builder software, String path, Sources sources)
      throws IOException {
    ImmutableMount.Builder mount = ImmutableMount.builder().path(path);
    Optional<String> sent = store == null ? Optional.empty() : sources.sentTree(path, store);
    if (sent.isPresent()) {
      if (requireNonNull(store).trees().find(sent.get(), Sources.LONE_FILE).isPresent()) {
        throw noFolder(path);
      }
      mount.tree(sent.get());
    } else if (store == null) {
      requireFolder(sources.open(path), path);
    } else {
      RealPath folder = resolveMount(sources, path);
      StoredTree tree = store.trees().snapshot(folder, PathFilter.all());
      tree.warnings().forEach(each -> software.addWarnings("In the mount " + path + ", " + each));
      mount.tree(tree.hash());
    }
    software.addMounts(mount.build());
  }

  private static RealPath resolveMount(Sources sources, String path) throws IOException {
    try {
      RealPath folder = sources.resolve(path);
      requireFolder(folder.path(), path);
      return folder;
    } catch (FileSystemException absent) {
      throw noFolder(path);
    }
  }

  private static void requireFolder(Path folder, String path) throws IOException {
    if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
      throw noFolder(path);
    }
  }

  private static IOException noFolder(String path) {
    return new IOException("The mount " + path + " is not a folder that can be read");
  }

  private PulledImage pull(String user, ImageName name, @Nullable String login, Sources sources)
      throws IOException {
    if (images == null || store == null) {
      throw new IOException("This SGA has no store for images, so it cannot run one");
    }
    String path = name.path().orElse(null);
    if (path == null) {
      return images.pull(name, login);
    }
    Optional<String> sent = sources.sentTree(path, store);
    if (sent.isPresent()) {
      return images.readSent(name, sent.get(), user);
    }
    return sources.usersMayWrite()
        ? images.readSent(name, copy(sources.resolve(path), store.trees()), user)
        : images.read(name, sources.open(path), user);
  }

  private static String copy(RealPath image, TreeStore trees) throws IOException {
    return image.status().isFolder()
        ? trees.snapshot(image, PathFilter.all()).hash()
        : trees.newTree(null).addLocal(image, Sources.LONE_FILE).save();
  }

  private static <T> Optional<T> either(
      SoftwareRequest own, SoftwareRequest rule, Function<SoftwareRequest, Optional<T>> part) {
    return part.apply(own).isPresent() ? part.apply(own) : part.apply(rule);
  }
}
