package csgrid.cloud.local;

import csgrid.cloud.files.disk.FileTrees;
import csgrid.cloud.files.disk.PrivateFiles;
import csgrid.cloud.local.fogbow.Accounts;
import csgrid.cloud.local.fogbow.Call;
import csgrid.cloud.local.fogbow.Federation;
import csgrid.cloud.local.fogbow.FogbowApi;
import csgrid.cloud.local.fogbow.FogbowFaults;
import csgrid.cloud.local.fogbow.Order;
import csgrid.cloud.local.fogbow.Site;
import csgrid.cloud.local.http.Loopback;
import csgrid.cloud.local.http.WebServer;
import csgrid.cloud.local.process.Folders;
import csgrid.cloud.local.vm.Guest;
import csgrid.cloud.local.vm.SshFaults;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Fogbow's API on a free loopback port, with VMs that are real SSH servers. Thread-safe. */
public final class LocalFogbow implements AutoCloseable {
  /** The user that {@link #settings} signs in as. */
  public static final String USER = "sga";

  /** The provider of a cloud that was given no sites. */
  public static final String PROVIDER = "local";

  private final Parts parts;
  private final Accounts accounts;
  private final Federation federation;
  private final FogbowApi api;
  private final URI endpoint;
  private final boolean isolated;
  private final Path settingsFile;
  private final Properties settings;

  private LocalFogbow(Builder options, Parts parts) throws IOException {
    this.parts = parts;
    Path dir = options.dir.resolve("fogbow");
    settingsFile = options.dir.resolve("fogbow.properties");
    parts.add(CloudFolder.claim(dir, settingsFile));
    Path disks = dir.resolve("disks");
    FileTrees.delete(disks);
    PrivateFiles.folder(disks);
    isolated = options.isolated && canIsolate(disks.resolve("trial"), options.progress);
    // Holding the port here keeps other clouds from using it on the VMs' addresses.
    ServerSocket sshPort = parts.add(new ServerSocket());
    sshPort.bind(Loopback.freePort());
    List<Site> sites =
        options.sites.isEmpty() ? List.of(Site.of(PROVIDER, "default")) : options.sites;
    accounts = new Accounts(options.clock);
    federation =
        parts.add(
            new Federation(
                sites,
                new Federation.Hardware(
                    disks, isolated, sshPort.getLocalPort(), options.bootDelay)));
    api = new FogbowApi(accounts, federation);
    endpoint = parts.add(WebServer.http(api::answer)).origin();
    settings = CloudSettings.host(dir, "fogbow");
    addSettings(sites, sshPort.getLocalPort());
    Folders.writePrivate(settingsFile, CloudSettings.format(settings));
  }

  /** A cloud that writes {@code fogbow.properties} and {@code fogbow/} in {@code dir}. */
  public static Builder builder(Path dir) {
    return new Builder(dir);
  }

  /** A copy of what {@link #settingsFile} holds. */
  public Properties settings() {
    return (Properties) settings.clone();
  }

  /** Complete settings for the Fogbow SGA, the host's keys included. */
  public Path settingsFile() {
    return settingsFile;
  }

  /** Where {@code /as} and {@code /ras} are. */
  public URI endpoint() {
    return endpoint;
  }

  /** Whether each VM has its own file system and process ids. */
  public boolean isolatesMachines() {
    return isolated;
  }

  public Accounts accounts() {
    return accounts;
  }

  /** Every user's open orders, for computes and public IPs, oldest first. */
  public List<Order> orders() {
    return federation.orders();
  }

  /** The names of the open compute orders, whatever their state. */
  public List<String> machines() {
    return orders().stream().filter(order -> !order.isPublicIp()).map(Order::name).toList();
  }

  /** The open compute order whose name ends so, as it does in the SGA's name for the machine. */
  public Order compute(String name) {
    return orders().stream()
        .filter(order -> !order.isPublicIp() && order.name().endsWith(name))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("No " + name + " among " + orders()));
  }

  /** How many VMs have ever booted. */
  public int machinesCreated() {
    return federation.created();
  }

  /** How many such calls have arrived. */
  public int calls(Call call) {
    return api.calls(call);
  }

  /** Sets how many VMs a provider may have at once. An order over it goes to {@code ERROR}. */
  public void setQuota(String provider, int machines) {
    federation.setQuota(provider, machines);
  }

  /** While a provider is unavailable, whatever asks its cloud gives 503. */
  public void setAvailable(String provider, boolean available) {
    federation.setAvailable(provider, available);
  }

  /** While a provider does not trust Fogbow's users, whatever asks its cloud gives 401. */
  public void setTrusting(String provider, boolean trusting) {
    federation.setTrusting(provider, trusting);
  }

  public FogbowFaults faults() {
    return federation.faults();
  }

  public SshFaults sshFaults() {
    return federation.sshFaults();
  }

  /** Ends the API, then the VMs and their processes. Safe to repeat. */
  @Override
  public void close() {
    parts.close();
  }

  private static boolean canIsolate(Path scratch, Consumer<String> progress) throws IOException {
    try {
      Optional<String> obstacle = Guest.obstacleToIsolation(scratch);
      obstacle.ifPresent(
          cause ->
              progress.accept(
                  "Local Fogbow VMs will share this computer's file system ("
                      + cause
                      + "). With bubblewrap, nsenter and user namespaces each has its own."));
      return obstacle.isEmpty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while the local Fogbow was starting");
    }
  }

  private void addSettings(List<Site> sites, int sshPort) {
    settings.setProperty("fogbow_ras_url", endpoint.toString());
    settings.setProperty("fogbow_credential_username", USER);
    settings.setProperty("fogbow_credential_password", accounts.password(USER));
    settings.setProperty("fogbow_providers", names(sites, site -> true));
    settings.setProperty("fogbow_public_ip", names(sites, site -> !site.routed()));
    settings.setProperty(
        "fogbow_pin_first_host_key", names(sites, site -> site.userData() != Site.UserData.ALL));
    settings.setProperty("fogbow_image", Site.IMAGE);
    settings.setProperty("fogbow_ssh_user_name", Guest.USER);
    settings.setProperty("fogbow_ssh_port", Integer.toString(sshPort));
    settings.setProperty("fogbow_retry_interval", "100ms");
    settings.setProperty("fogbow_job_status_update_interval", "200ms");
    settings.putAll(CloudSettings.LIMITS);
  }

  private static String names(List<Site> sites, Predicate<Site> chosen) {
    List<String> names = sites.stream().filter(chosen).map(Site::name).toList();
    return names.isEmpty() ? "false" : String.join(",", names);
  }

  /** The choices that can be made before a cloud starts. */
  public static final class Builder {
    private final Path dir;
    private final List<Site> sites = new ArrayList<>();
    private Duration bootDelay = Duration.ZERO;
    private Clock clock = Clock.systemUTC();
    private boolean isolated = true;
    private Consumer<String> progress = System.err::println;

    private Builder(Path dir) {
      this.dir = dir.toAbsolutePath().normalize();
    }

    /** Adds a site. The settings prefer them in this order. */
    public Builder site(Site site) {
      sites.add(site);
      return this;
    }

    /** How long a compute stays {@code CREATING}. The default is no time. */
    public Builder bootDelay(Duration delay) {
      if (delay.isNegative()) {
        throw new IllegalArgumentException("The boot delay must be zero or more, not " + delay);
      }
      bootDelay = delay;
      return this;
    }

    /** The clock that tokens age by. */
    public Builder clock(Clock tokens) {
      clock = tokens;
      return this;
    }

    /** Has VMs use the real file system, as they do where bubblewrap is missing. */
    public Builder withoutIsolation() {
      isolated = false;
      return this;
    }

    /** Who hears that VMs cannot be isolated. The default is standard error. */
    public Builder progress(Consumer<String> listener) {
      progress = listener;
      return this;
    }

    /** Returns once the API answers. After a failure nothing is left running. */
    public LocalFogbow start() throws IOException {
      Parts parts = new Parts();
      try {
        return new LocalFogbow(this, parts);
      } catch (IOException | RuntimeException e) {
        parts.close();
        throw e;
      }
    }
  }
}
