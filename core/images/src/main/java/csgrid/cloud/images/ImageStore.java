package csgrid.cloud.images;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.cloud.tools.jib.api.Credential;
import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.protocol.message.ImmutableImage;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.TreeStore;
import csgrid.cloud.text.Printable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The images of one store. A layer is fetched once, but each call asks the image's source whether
 * this user may have it. It is thread-safe.
 */
public final class ImageStore {
  private static final Logger LOG = LoggerFactory.getLogger(ImageStore.class);
  private final TreeStore trees;
  private final ImageSettings settings;
  private final Path scratch;
  private final PullNotes<Image> images;
  private final PullNotes<StoredLayer> layers;

  /** The folder is for notes and downloads. Those that an earlier run left unfinished go. */
  public ImageStore(FileStore store, Path folder, ImageSettings settings) throws IOException {
    this.trees = store.trees();
    this.settings = settings;
    this.scratch = folder.resolve("downloads");
    this.images = new PullNotes<>(folder.resolve("images"), Image.class);
    this.layers = new PullNotes<>(folder.resolve("layers"), StoredLayer.class);
    FileTrees.delete(scratch);
  }

  /**
   * Brings an image from its registry, or from the mirror of that.
   *
   * @param login USER:PASSWORD, or the text of Docker's config.json
   */
  public PulledImage pull(ImageName name, @Nullable String login) throws IOException {
    return inScratchFolder(
        name,
        folder -> {
          settings.checkAllowed(name);
          try (RegistryImage source = connect(name, login, folder)) {
            Image image = store(name, source);
            String pinned = name.registry() + "/" + name.repository() + "@" + source.resolved();
            return ImmutablePulledImage.of(image, pinned);
          }
        });
  }

  /** Brings a user's image from the OCI folder or Docker archive that is now at a path. */
  public PulledImage read(ImageName name, Path path, String user) throws IOException {
    return inScratchFolder(
        name,
        folder -> {
          try (ImageSource source = open(name, path, user, folder)) {
            return ImmutablePulledImage.of(store(name, source), null);
          }
        });
  }

  /**
   * The same for a tree that a user has sent: the OCI folder, or a folder with only the archive.
   */
  public PulledImage readSent(ImageName name, String tree, String user) throws IOException {
    return inScratchFolder(
        name,
        folder -> {
          PullNotes.Step<String, Image> unpack =
              key -> {
                Path copy = folder.resolve("sent");
                trees.checkout(tree, copy);
                List<Path> held = FileTrees.list(copy);
                boolean isFile =
                    held.size() == 1 && Files.isRegularFile(held.get(0), NOFOLLOW_LINKS);
                try (ImageSource source = open(name, isFile ? held.get(0) : copy, user, folder)) {
                  return new ImageAssembly(source, trees, layers, settings).store();
                }
              };
          return ImmutablePulledImage.of(
              obtain(name, "sent by " + user, tree + name.localTag().orElse(""), unpack), null);
        });
  }

  private ImageSource open(ImageName name, Path path, String user, Path folder) throws IOException {
    String scope = "user " + user;
    return name.isArchive()
        ? new DockerArchive(path, name.localTag(), scope, folder, settings.sizeLimit)
        : new OciFolder(path, name.localTag(), scope);
  }

  private RegistryImage connect(ImageName name, @Nullable String login, Path folder)
      throws IOException {
    Optional<Credential> own =
        login == null ? Optional.empty() : Logins.find(login, name.registry());
    // A mirror must not see the password for another registry, and cannot have its private images.
    String place =
        own.isPresent()
            ? name.registry()
            : settings.mirrorOf(name.registry()).orElse(name.registry());
    String[] parts = (place + "/" + name.repository()).split("/", 2);
    Optional<Credential> credential = own;
    if (!credential.isPresent() && login != null) {
      credential = Logins.find(login, parts[0]);
    }
    if (!credential.isPresent() && settings.logins.isPresent()) {
      String shared = settings.logins.get().reveal();
      if (!Logins.namesRegistries(shared)) {
        throw new IOException(ImageSettings.LOGINS.key() + " must be Docker's config.json");
      }
      credential = Logins.find(shared, parts[0]);
    }
    return new RegistryImage(parts[0], parts[1], name.version(), credential.orElse(null), folder);
  }

  private Image store(ImageName name, ImageSource source) throws IOException {
    return obtain(
        name,
        source.scope(),
        source.identity(),
        key -> new ImageAssembly(source, trees, layers, settings).store());
  }

  private Image obtain(
      ImageName name, String scope, String identity, PullNotes.Step<String, Image> maker)
      throws IOException {
    String key = String.join("\n", scope, settings.platform, identity);
    Image image = images.obtain(key, noted -> trees.keep(noted.tree()), maker);
    return ImmutableImage.copyOf(image).withReference(name.toString());
  }

  private PulledImage inScratchFolder(ImageName name, PullNotes.Step<Path, PulledImage> work)
      throws IOException {
    Path folder = Files.createTempDirectory(PrivateFiles.folder(scratch), null);
    try {
      return work.apply(folder);
    } catch (IOException e) {
      throw new IOException(
          Printable.line("The image " + name + " cannot be used: " + e.getMessage()), e);
    } finally {
      try {
        FileTrees.delete(folder);
      } catch (IOException e) {
        // After a failure other layers may still be arriving, and this must not hide its cause.
        LOG.warn("{} stays until the next start: {}", folder, e.toString());
      }
    }
  }
}
