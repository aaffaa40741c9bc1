package csgrid.cloud.s3;

import csgrid.cloud.settings.Secret;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.object.ObjectStore;
import csgrid.cloud.store.object.SegmentedLogs;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Credentials, an HTTP client and the two buckets, as the settings alone describe them: no profile
 * and no default chain is consulted. The constructor only reads settings, so call {@link
 * Settings#check} before anything else.
 */
public final class AwsAccess implements AutoCloseable {
  /** Every setting that storage access may read. */
  public static final List<Setting<?>> STORAGE_SETTINGS =
      Collections.unmodifiableList(
          Arrays.asList(
              AwsSettings.REGION,
              AwsSettings.CREDENTIAL,
              AwsSettings.ACCESS_KEY_ID,
              AwsSettings.SECRET_ACCESS_KEY,
              AwsSettings.SESSION_TOKEN,
              AwsSettings.METADATA_ENDPOINT,
              AwsSettings.S3_ENDPOINT,
              AwsSettings.FILES_BUCKET,
              AwsSettings.RESULTS_BUCKET));

  private static final int CONNECTIONS = 256;
  private static final int TRIES = 6;
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);

  /** Longer than SQS's longest poll. */
  private static final Duration SILENCE_LIMIT = Duration.ofSeconds(45);

  /** S3 closes a connection that is idle for a few seconds more. */
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(5);

  private final String region;
  private final AwsCredentialsProvider credentials;
  private final URI s3Endpoint;
  private final String filesBucket;
  private final String resultsBucket;
  private final ObjectStore files;
  private final ObjectStore results;
  private @Nullable SdkHttpClient http;
  private @Nullable S3Client s3;

  public AwsAccess(Settings settings) {
    this(settings, true);
  }

  /** For a machine, which may not list the buckets. */
  public static AwsAccess ofNode(Settings settings) {
    return new AwsAccess(settings, false);
  }

  private AwsAccess(Settings settings, boolean mayList) {
    region = settings.get(AwsSettings.REGION);
    credentials =
        settings.get(AwsSettings.CREDENTIAL) == AwsSettings.CredentialKind.INSTANCE_ROLE
            ? new InstanceRole(new MetadataService(settings.get(AwsSettings.METADATA_ENDPOINT)))
            : accessKey(settings);
    s3Endpoint = settings.get(AwsSettings.S3_ENDPOINT);
    filesBucket = settings.get(AwsSettings.FILES_BUCKET);
    resultsBucket = settings.get(AwsSettings.RESULTS_BUCKET);
    if (filesBucket.equals(resultsBucket)) {
      settings.reject(
          AwsSettings.RESULTS_BUCKET,
          "must differ from aws_s3_bucket, because machines may write to it");
    }
    boolean isPlain = "http".equals(s3Endpoint.getScheme());
    files = new SegmentedLogs(new S3Bucket(this::s3, filesBucket, isPlain, mayList));
    results = new SegmentedLogs(new S3Bucket(this::s3, resultsBucket, isPlain, mayList));
  }

  public String region() {
    return region;
  }

  public AwsCredentialsProvider credentials() {
    return credentials;
  }

  public String filesBucket() {
    return filesBucket;
  }

  public String resultsBucket() {
    return resultsBucket;
  }

  public ObjectStore files() {
    return files;
  }

  public ObjectStore results() {
    return results;
  }

  /** It starts no thread. It takes the usual proxy settings, unless S3 is on this computer. */
  public synchronized SdkHttpClient httpClient() {
    if (http == null) {
      boolean isRemote = !AwsSettings.isLoopback(s3Endpoint);
      http =
          ApacheHttpClient.builder()
              .maxConnections(CONNECTIONS)
              .connectionTimeout(CONNECT_LIMIT)
              .socketTimeout(SILENCE_LIMIT)
              .connectionMaxIdleTime(IDLE_LIMIT)
              .useIdleConnectionReaper(false)
              .expectContinueEnabled(false)
              .proxyConfiguration(
                  ProxyConfiguration.builder()
                      .useSystemPropertyValues(isRemote)
                      .useEnvironmentVariableValues(isRemote)
                      .build())
              .build();
    }
    return http;
  }

  /** Gives any service's builder its endpoint, the credentials, the HTTP client and retries. */
  public <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> B configure(
      B builder, URI endpoint) {
    return builder
        .endpointOverride(endpoint)
        .region(Region.of(region))
        .credentialsProvider(credentials)
        .defaultsMode(DefaultsMode.STANDARD)
        .httpClient(httpClient())
        .overrideConfiguration(
            all ->
                all.defaultProfileFile(ProfileFile.aggregator().build())
                    .retryStrategy(
                        AwsRetryStrategy.standardRetryStrategy().toBuilder()
                            .maxAttempts(TRIES)
                            .circuitBreakerEnabled(false)
                            .build()));
  }

  /** A client for any bucket of the service. It reads and writes objects exactly as they are. */
  public synchronized S3Client s3() {
    if (s3 == null) {
      s3 =
          configure(S3Client.builder(), s3Endpoint)
              .forcePathStyle(!String.valueOf(s3Endpoint.getHost()).contains(".amazonaws.com"))
              // Other S3 services refuse the newer checksums, and the encoding that carries them.
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
              .serviceConfiguration(
                  own -> own.chunkedEncodingEnabled(false).expectContinueEnabled(false))
              .build();
    }
    return s3;
  }

  /** Closes the connections. Clients built so far stop working, and new ones may be built. */
  @Override
  public synchronized void close() {
    if (s3 != null) {
      s3.close();
      s3 = null;
    }
    if (http != null) {
      http.close();
      http = null;
    }
  }

  private static AwsCredentialsProvider accessKey(Settings settings) {
    String id = settings.get(AwsSettings.ACCESS_KEY_ID);
    Secret secret = settings.get(AwsSettings.SECRET_ACCESS_KEY);
    Secret token = settings.find(AwsSettings.SESSION_TOKEN).orElse(null);
    return () ->
        token == null
            ? AwsBasicCredentials.create(id, secret.reveal())
            : AwsSessionCredentials.create(id, secret.reveal(), token.reveal());
  }
}
