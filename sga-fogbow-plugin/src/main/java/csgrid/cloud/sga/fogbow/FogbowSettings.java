package csgrid.cloud.sga.fogbow;

import csgrid.cloud.core.BackendSettings;
import csgrid.cloud.core.pools.Catalogue;
import csgrid.cloud.core.pools.PoolSettings;
import csgrid.cloud.core.scheduler.settings.Limits;
import csgrid.cloud.settings.NodeSettings;
import csgrid.cloud.settings.Secret;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.settings.ValueType;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** Where Fogbow is, who the SGA is there, and how its VMs are ordered and reached. */
@Value.Immutable
interface FogbowSettings {
  String CREDENTIAL_PREFIX = "fogbow_credential_";

  Setting<URI> RAS_URL =
      Setting.of(
          "fogbow_ras_url",
          ValueType.url("https", "http"),
          "the Resource Allocation Service, such as https://fogbow.example.org");
  Setting<URI> AS_URL =
      Setting.of(
          "fogbow_as_url",
          ValueType.url("https", "http"),
          "the Authentication Service, if it is not at the same address");
  Setting<String> MANAGER_HOST =
      Setting.of(
          "fogbow_manager_host",
          ValueType.matching("[A-Za-z0-9][A-Za-z0-9.-]*", "a host's name"),
          "the Resource Allocation Service's host, or set fogbow_ras_url instead");
  Setting<Integer> MANAGER_PORT =
      Setting.of(
          "fogbow_manager_port",
          ValueType.integer(1, 65_535),
          "the port that goes with fogbow_manager_host");
  Setting<Secret> USERNAME = credential("username", "the SGA's user in Fogbow");
  Setting<Secret> PASSWORD = credential("password", "that user's password");
  Setting<Secret> DOMAIN = credential("domain", "the user's domain, for OpenStack and CloudStack");
  Setting<Secret> PROJECTNAME = credential("projectname", "the user's project, for OpenStack");
  Setting<Secret> ACCESS_KEY = credential("access_key", "the access key, for AWS");
  Setting<Secret> SECRET_ACCESS_KEY =
      credential("secret_access_key", "the secret access key, for AWS");
  Setting<Secret> CLIENT_ID = credential("client_id", "the client id, for Azure");
  Setting<Secret> CLIENT_KEY = credential("client_key", "the client secret, for Azure");
  Setting<Secret> TENANT_ID = credential("tenant_id", "the tenant id, for Azure");
  Setting<Secret> SUBSCRIPTION_ID = credential("subscription_id", "the subscription id, for Azure");
  Setting<Path> TOKEN_FILE =
      Setting.of(
          "fogbow_default_token", ValueType.PATH, "a file with a token, which you keep fresh");
  Setting<Duration> TOKEN_AGE =
      Setting.of(
              "fogbow_assumed_token_age",
              ValueType.DURATION,
              "how old a token may be when a command brings it or its file is written")
          .withDefault("1h");
  Setting<String> PROVIDERS =
      Setting.of(
          "fogbow_providers",
          ValueType.matching(
              "[^/,\\s]+(/[^/,\\s]+)?([,\\s]+[^/,\\s]+(/[^/,\\s]+)?)*",
              "a list of PROVIDER or PROVIDER/CLOUD"),
          "the providers' ids in order of preference, each with /CLOUD unless it is the default");
  Setting<String> PUBLIC_IP =
      Setting.of(
              "fogbow_public_ip",
              ValueType.TEXT,
              "true, false or the providers whose VMs are reached through a public IP")
          .withDefault("true");
  Setting<String> PIN_FIRST =
      Setting.of(
              "fogbow_pin_first_host_key",
              ValueType.TEXT,
              "true, false or the providers that drop cloud-config user data")
          .withDefault("false");
  Setting<String> IMAGE =
      Setting.of("fogbow_image", ValueType.TEXT, "the name or id of an image with sshd and tar");
  Setting<Requirements> REQUIREMENTS =
      Setting.of("fogbow_requirements", Requirements.TYPE, "the site's own flavour tags");
  Setting<String> SSH_USER =
      Setting.of(
              "fogbow_ssh_user_name",
              ValueType.matching("\\w[\\w.-]*", "a login name"),
              "the login that the sites create")
          .withDefault("fogbow");
  Setting<Integer> SSH_PORT =
      Setting.of("fogbow_ssh_port", ValueType.integer(1, 65_535), "the port of the VMs' sshd")
          .withDefault("22");
  Setting<Path> PRIVATE_KEY =
      Setting.of(
          "fogbow_ssh_private_key_path",
          ValueType.PATH,
          "a key with no passphrase, or leave it out and the SGA makes one");
  Setting<Path> PUBLIC_KEY =
      Setting.of(
          "fogbow_ssh_public_key_path", ValueType.PATH, "nothing, as the private key is enough");
  Setting<Boolean> KEEP_INSTANCE =
      Setting.of(
              "fogbow_keep_instance",
              ValueType.YES_OR_NO,
              "true to let a VM run further commands of the same user")
          .withDefault("false");
  Setting<Duration> STATUS_INTERVAL =
      Setting.of(
              "fogbow_job_status_update_interval",
              ValueType.DURATION,
              "the time between looks at a running command")
          .withDefault("10s");
  Setting<Duration> RETRY_INTERVAL =
      Setting.of(
              "fogbow_retry_interval",
              ValueType.DURATION,
              "the longest pause between looks at an order, or tries of a call")
          .withDefault("5s");
  Setting<Integer> MAX_RETRIES =
      Setting.of(
              "fogbow_max_retries",
              ValueType.integer(0, 1_000_000),
              "how often a failed call to Fogbow is repeated")
          .withDefault("5");
  Setting<Duration> CALL_TIMEOUT =
      Setting.of("fogbow_call_timeout", ValueType.DURATION, "how long Fogbow may take to answer")
          .withDefault("60s");
  Setting<Duration> ORDER_TIMEOUT =
      Setting.of(
              "fogbow_order_timeout",
              ValueType.DURATION,
              "how long a provider may take to deliver a VM before the next is tried")
          .withDefault("4m");

  URI rasUrl();

  URI asUrl();

  /** Under the Authentication Service's own keys. Empty if the SGA does not sign in. */
  Map<String, Secret> credentials();

  Optional<Path> tokenFile();

  Duration assumedTokenAge();

  /** In order of preference. */
  List<Site> sites();

  Requirements requirements();

  String sshUser();

  int sshPort();

  Optional<Path> privateKey();

  boolean keepInstance();

  Duration statusInterval();

  Duration retryInterval();

  int maxRetries();

  Duration callTimeout();

  Duration orderTimeout();

  /** What the last provider is given, and a deletion. */
  Duration bootTimeout();

  Duration nodeTimeout();

  Duration orphanTimeout();

  Catalogue catalogue();

  /** Sentences for the log, on settings that do not mean what they seem to. */
  List<String> warnings();

  /** One entry of the credentials that the Authentication Service is sent. */
  static Setting<Secret> credential(String key, String description) {
    return Setting.of(CREDENTIAL_PREFIX + key, ValueType.SECRET, description);
  }

  /** It gives each pool its image, so call it before the SGA's limits are read. */
  static FogbowSettings read(Settings settings) {
    return new FogbowSettingsReader(settings)
        .read()
        .assumedTokenAge(settings.get(TOKEN_AGE))
        .sshUser(settings.get(SSH_USER))
        .sshPort(settings.get(SSH_PORT))
        .keepInstance(settings.get(KEEP_INSTANCE))
        .statusInterval(settings.get(STATUS_INTERVAL))
        .retryInterval(settings.get(RETRY_INTERVAL))
        .maxRetries(settings.get(MAX_RETRIES))
        .callTimeout(settings.get(CALL_TIMEOUT))
        .orderTimeout(settings.get(ORDER_TIMEOUT))
        .bootTimeout(settings.get(Limits.BOOT_TIMEOUT))
        .catalogue(PoolSettings.read(settings, settings.get(BackendSettings.MAX_MACHINES)))
        .nodeTimeout(settings.get(Limits.NODE_TIMEOUT))
        .orphanTimeout(settings.get(NodeSettings.ORPHAN_TIMEOUT))
        .build();
  }
}
