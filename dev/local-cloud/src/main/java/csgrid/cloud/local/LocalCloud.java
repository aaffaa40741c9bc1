package csgrid.cloud.local;

import static csgrid.cloud.local.CloudSettings.CONNECTION_STRING;
import static csgrid.cloud.local.CloudSettings.MANAGED_IDENTITY;
import static csgrid.cloud.local.CloudSettings.SERVICE_PRINCIPAL;
import static java.util.Objects.requireNonNull;

import csgrid.cloud.local.compute.ApiFaults;
import csgrid.cloud.local.compute.ComputeApi;
import csgrid.cloud.local.compute.Fleet;
import csgrid.cloud.local.compute.MachineFaults;
import csgrid.cloud.local.compute.MachineImage;
import csgrid.cloud.local.compute.Machines;
import csgrid.cloud.local.http.WebServer;
import csgrid.cloud.local.roles.Authorizer;
import csgrid.cloud.local.roles.BlobAuthorizer;
import csgrid.cloud.local.roles.Roles;
import csgrid.cloud.local.security.LoopbackCertificate;
import csgrid.cloud.local.security.TokenIssuer;
import csgrid.cloud.local.security.TokenRoutes;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Azure's storage, messaging, identity and machines, on free loopback ports. Thread-safe. */
public final class LocalCloud implements EmulatedCloud {
  private final Parts parts;
  private final CloudSettings settings;
  private final Path settingsFile;
  private final LoopbackCertificate certificate;
  private final ServiceBusBroker broker;
  private final Fleet fleet;
  private final Azurite storage;
  private final TokenIssuer issuer;
  private final @Nullable Roles roles;
  private final ApiFaults apiFaults = new ApiFaults();

  private LocalCloud(Builder options, Parts parts) throws IOException {
    this.parts = parts;
    Path dir = options.dir;
    parts.add(CloudFolder.claim(dir));
    boolean secure = !options.credential.equals(CONNECTION_STRING);
    issuer = new TokenIssuer(options.tokenLifetime);
    roles =
        options.template == null
            ? null
            : new Roles(options.template, issuer, options.credential.equals(MANAGED_IDENTITY));
    Authorizer authorizer = roles == null ? Authorizer.ALLOW_ALL : roles;
    BlobAuthorizer blobRoles = new BlobAuthorizer(issuer, authorizer);

    // Azurite is the slowest part, so it is launched as early as it can be and awaited last.
    if (secure) {
      certificate = LoopbackCertificate.create(dir.resolve("tls"));
      URI asked = roles == null ? null : parts.add(WebServer.http(blobRoles::answer)).origin();
      storage =
          parts.add(
              Azurite.launchSecure(dir.resolve("blobs"), options.progress, certificate, asked));
      broker = parts.add(ServiceBusBroker.startSecure(certificate.server(), issuer, authorizer));
    } else {
      storage = parts.add(Azurite.launch(dir.resolve("blobs"), options.progress));
      certificate = LoopbackCertificate.create(dir.resolve("tls"));
      broker = parts.add(ServiceBusBroker.start());
    }

    MachineImage image =
        new MachineImage(dir, options.executor, secure ? certificate.trustStore() : null);
    image.reset();
    fleet = new Fleet(image, options.bootDelay, options.quota);
    TokenRoutes tokens = new TokenRoutes(issuer);
    WebServer entra = parts.add(WebServer.https(certificate.server(), tokens::servicePrincipal));
    WebServer metadata = parts.add(WebServer.http(tokens::managedIdentity));
    WebServer management =
        parts.add(
            WebServer.https(
                certificate.server(),
                new ComputeApi(fleet, issuer, apiFaults, authorizer, options.deletionWait)
                    ::answer));
    // Added last so that machines stop first, while their services still answer.
    parts.add(fleet);

    settings = new CloudSettings(options.credential);
    settings.addHost(dir);
    settings.addIdentity(issuer, entra.origin(), metadata.origin(), certificate.pemFile());
    settings.addMachines(management.origin());
    storage.awaitListening();
    settings.addData(storage, broker);
    if (roles != null) {
      settings.addMachineIdentity(issuer.nodeClientId());
      for (String container : List.of(CloudSettings.FILES, CloudSettings.RESULTS)) {
        blobRoles.createContainer(URI.create(storage.endpoint() + "/" + container), trust());
      }
    }
    settingsFile = dir.resolve("azure.properties");
    settings.write(settingsFile, image.settingsFile());
  }

  /** A cloud that keeps all its files in {@code dir}, and finds its blobs there next time. */
  public static Builder builder(Path dir) {
    return new Builder(dir);
  }

  @Override
  public String name() {
    return "azure";
  }

  @Override
  public Properties settings() {
    return settings.forServer();
  }

  @Override
  public Path settingsFile() {
    return settingsFile;
  }

  @Override
  public Machines fleet() {
    return fleet;
  }

  @Override
  public List<String> leftovers() {
    return fleet.leftovers();
  }

  @Override
  public void setQuota(int machines) {
    fleet.setQuota(machines);
  }

  @Override
  public MachineFaults machineFaults() {
    return fleet.faults();
  }

  public ApiFaults apiFaults() {
    return apiFaults;
  }

  @Override
  public long storageRequests() {
    return storage.requests();
  }

  @Override
  public long messages() {
    return broker.messagesAccepted();
  }

  public Azurite storage() {
    return storage;
  }

  /** The roles in force, in a cloud that was built with {@link Builder#roles}. */
  public Roles roles() {
    return requireNonNull(roles, "This cloud was built without roles");
  }

  /** The client id of the machines' own identity. */
  public String nodeClientId() {
    return issuer.nodeClientId();
  }

  /** For an https client in this JVM. */
  public SSLContext trust() throws IOException {
    return certificate.client();
  }

  @Override
  public ServiceBusBroker broker() {
    return broker;
  }

  /**
   * Options that make a new JVM trust this cloud. With a token credential the Service Bus SDK needs
   * them, since it reads no other trust store. Executors get theirs from the cloud.
   */
  public List<String> trustJvmOptions() {
    return List.of("-Djavax.net.ssl.trustStore=" + certificate.trustStore());
  }

  @Override
  public void close() {
    parts.close();
  }

  /** The choices that can be made before a cloud starts. */
  public static final class Builder {
    private final Path dir;
    private @Nullable Path executor;
    private @Nullable Path template;
    private Duration bootDelay = Duration.ZERO;
    private Duration deletionWait = Duration.ZERO;
    private int quota = Integer.MAX_VALUE;
    private String credential = CONNECTION_STRING;
    private Duration tokenLifetime = Duration.ofHours(1);
    private Consumer<String> progress = System.err::println;

    private Builder(Path dir) {
      this.dir = dir.toAbsolutePath().normalize();
    }

    /** The {@code sga-executor} script that machines run. Without one, every boot fails. */
    public Builder executor(Path script) {
      executor = script.toAbsolutePath();
      return this;
    }

    /** The time from a VM's creation to the start of its executor. The default is none. */
    public Builder bootDelay(Duration delay) {
      require(!delay.isNegative(), "The boot delay must be zero or more, not " + delay);
      bootDelay = delay;
      return this;
    }

    /** Answers a deletion when it is done, so that nobody waits for a poll a second later. */
    public Builder promptDeletions() {
      deletionWait = Duration.ofSeconds(2);
      return this;
    }

    /** How many VMs may exist at once. The default is no limit. */
    public Builder quota(int machines) {
      require(machines >= 0, "The quota must be zero or more, not " + machines);
      quota = machines;
      return this;
    }

    /** Puts storage and messaging behind TLS, and has everyone sign in with tokens. */
    public Builder tokenCredential(String kind) {
      require(
          kind.equals(SERVICE_PRINCIPAL) || kind.equals(MANAGED_IDENTITY),
          "The token credential must be service_principal or managed_identity, not " + kind);
      credential = kind;
      return this;
    }

    /**
     * Enforces the roles of a template that Bicep compiled from {@code deploy/azure/main.bicep}. It
     * needs a {@link #tokenCredential}. Machines then sign in with an identity of their own.
     */
    public Builder roles(Path compiledTemplate) {
      template = compiledTemplate;
      return this;
    }

    /** How long a token lasts. The default is an hour. */
    public Builder tokenLifetime(Duration lifetime) {
      require(lifetime.toSeconds() >= 1, "A token must last a second or more, not " + lifetime);
      tokenLifetime = lifetime;
      return this;
    }

    /** Who hears that Azurite is being installed or restarted. The default is standard error. */
    public Builder progress(Consumer<String> listener) {
      progress = listener;
      return this;
    }

    /** Returns once every service answers. After a failure nothing is left running. */
    public LocalCloud start() throws IOException {
      if (executor != null && !(Files.isRegularFile(executor) && Files.isExecutable(executor))) {
        throw new MissingPrerequisiteException(
            executor + " is not an executable file. Build it with 'mvn -DskipTests package'.");
      }
      require(
          template == null || !credential.equals(CONNECTION_STRING),
          "Roles need a token credential");
      Parts parts = new Parts();
      try {
        return new LocalCloud(this, parts);
      } catch (IOException | RuntimeException e) {
        parts.close();
        throw e;
      }
    }

    private static void require(boolean holds, String message) {
      if (!holds) {
        throw new IllegalArgumentException(message);
      }
    }
  }
}
