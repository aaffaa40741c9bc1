package csgrid.cloud.s3;

import csgrid.cloud.store.object.Bucket;
import csgrid.cloud.store.object.ListedObject;
import csgrid.cloud.store.object.ObjectInfo;
import csgrid.cloud.store.object.ObjectPage;
import csgrid.cloud.store.object.ObjectPart;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.MetadataDirective;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.utils.DateUtils;

/**
 * One bucket of any S3 service that has conditional writes.
 *
 * <p>A large object is refreshed by a copy inside the service, which changes its time and not its
 * ETag, and no delete can be conditional on a time. So a deleter first posts a notice and then
 * checks the time, while a refresher first changes the time and then looks for a notice. One of
 * them must see the other, and a refresher that does writes the object anew.
 */
final class S3Bucket implements Bucket {
  private static final String NOTICES = "v1/deleting/";

  /** An object up to this size is refreshed by writing it again, and needs no notice. */
  private static final int SMALL_BYTES = 4 << 10;

  private static final List<String> READS = Arrays.asList("read", "look up");
  private static final int MAX_PAGE_OBJECTS = 1000;
  private static final int CONFLICT_TRIES = 8;
  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final int CONFLICT = 409;
  private static final int CONDITION_FAILED = 412;
  private static final int BAD_RANGE = 416;

  private final Supplier<S3Client> client;
  private final String bucket;
  private final boolean signsBodies;
  private final boolean mayList;

  /**
   * The client is asked for at every request, since its owner may replace it. Over plain HTTP the
   * SDK signs each body, which then needs no other digest.
   */
  S3Bucket(Supplier<S3Client> client, String bucket, boolean signsBodies, boolean mayList) {
    this.mayList = mayList;
    this.signsBodies = signsBodies;
    this.client = client;
    this.bucket = bucket;
  }

  @Override
  public Optional<ObjectInfo> head(String name) throws IOException {
    return lookUp(name).map(found -> info(found.contentLength(), found.eTag(), found.metadata()));
  }

  @Override
  public Optional<ObjectPart> read(String name, long offset, int length) throws IOException {
    while (true) {
      try {
        return Optional.of(
            client
                .get()
                .getObject(
                    range(name, offset, length),
                    (answer, body) -> new RangeReader(answer, body, offset, length).whole()));
      } catch (SdkException e) {
        if (isMissing(e) || isHidden(e)) {
          return Optional.empty();
        } else if (status(e) != BAD_RANGE) {
          throw failure("read", name, e);
        }
      }
      // The range starts past the end, unless the object has been replaced since.
      Optional<ObjectInfo> info = head(name);
      if (!info.isPresent() || info.get().length() <= offset) {
        return info.map(found -> new ObjectPart(found, new byte[0]));
      }
    }
  }

  @Override
  public boolean readTo(String name, int length, OutputStream out) throws IOException {
    AtomicLong written = new AtomicLong();
    return unlessOvertaken(
            "read",
            name,
            () ->
                client
                    .get()
                    .getObject(
                        range(name, 0, length),
                        (answer, body) ->
                            new RangeReader(answer, body, 0, length).copyTo(out, written)))
        .isPresent();
  }

  @Override
  public Optional<String> putIfMatch(
      String name, byte[] bytes, Map<String, String> metadata, @Nullable String etag)
      throws IOException {
    PutObjectRequest.Builder put = PutObjectRequest.builder().metadata(metadata);
    return write(name, bytes, etag == null ? put.ifNoneMatch("*") : put.ifMatch(quoted(etag)));
  }

  @Override
  public void put(String name, byte[] bytes) throws IOException {
    if (!write(name, bytes, PutObjectRequest.builder()).isPresent()) {
      throw new IOException(describe("write", name) + "the service does not know the bucket");
    }
  }

  @Override
  public boolean refresh(String name) throws IOException {
    ObjectPart found = read(name, 0, SMALL_BYTES).orElse(null);
    if (found != null && found.info().length() > SMALL_BYTES) {
      if (!copyOntoItself(name)) {
        return false;
      } else if (!lookUp(NOTICES + name).isPresent()) {
        // A deleter may have come and gone since the copy began.
        return lookUp(name).isPresent();
      }
      found = read(name, 0, (int) found.info().length()).orElse(null);
    }
    // If it has been written meanwhile, it is fresh too. If it has been deleted, it must stay so.
    return found != null
        && (putIfMatch(name, found.bytes(), found.info().metadata(), found.info().etag())
                .isPresent()
            || lookUp(name).isPresent());
  }

  @Override
  public ObjectPage list(String prefix, @Nullable String marker, int maxObjects)
      throws IOException {
    int most = Math.min(maxObjects, MAX_PAGE_OBJECTS);
    ListObjectsV2Response page;
    try {
      page =
          client
              .get()
              .listObjectsV2(
                  list ->
                      list.bucket(bucket).prefix(prefix).continuationToken(marker).maxKeys(most));
    } catch (SdkException e) {
      throw failure("list", prefix, e);
    }
    List<ListedObject> objects = new ArrayList<>();
    for (S3Object each : page.contents()) {
      objects.add(
          ListedObject.of(
              each.key(),
              MarkedBytes.unmarked(each.size()),
              unquoted(each.eTag()),
              seconds(each.lastModified())));
    }
    String date =
        page.sdkHttpResponse()
            .firstMatchingHeader("Date")
            .orElseThrow(() -> new IOException(describe("list", prefix) + "it gave no Date"));
    return ObjectPage.of(
        objects,
        Optional.ofNullable(page.nextContinuationToken()).filter(next -> !next.isEmpty()),
        DateUtils.parseRfc1123Date(date));
  }

  @Override
  public boolean delete(String name, String etag) throws IOException {
    return deleteIf(name, etag, found -> true);
  }

  @Override
  public boolean delete(ListedObject listed) throws IOException {
    if (listed.length() <= SMALL_BYTES) {
      return delete(listed.name(), listed.etag());
    }
    String notice = NOTICES + listed.name();
    String posted =
        write(notice, new byte[0], PutObjectRequest.builder())
            .orElseThrow(() -> new IOException(describe("write", notice) + "it was refused"));
    boolean deleted =
        deleteIf(
            listed.name(),
            listed.etag(),
            found -> !seconds(found.lastModified()).isAfter(listed.modified()));
    // Another deleter's notice has another ETag, and stays.
    remove(notice, posted);
    return deleted;
  }

  static ObjectInfo info(long storedLength, String etag, Map<String, String> stored) {
    Map<String, String> metadata = new HashMap<>();
    stored.forEach((key, value) -> metadata.put(key.toLowerCase(Locale.ROOT), value));
    return ObjectInfo.of(MarkedBytes.unmarked(storedLength), unquoted(etag), metadata);
  }

  /**
   * The lookup also serves where a service ignores the condition, or deletes nothing in silence.
   */
  private boolean deleteIf(String name, String etag, Predicate<HeadObjectResponse> isUnused)
      throws IOException {
    return lookUp(name)
            .filter(found -> unquoted(found.eTag()).equals(etag))
            .filter(isUnused)
            .isPresent()
        && remove(name, etag);
  }

  private boolean remove(String name, String etag) throws IOException {
    return unlessOvertaken(
            "delete",
            name,
            () ->
                client.get().deleteObject(it -> it.bucket(bucket).key(name).ifMatch(quoted(etag))))
        .isPresent();
  }

  private Optional<HeadObjectResponse> lookUp(String name) throws IOException {
    return unlessOvertaken(
        "look up", name, () -> client.get().headObject(it -> it.bucket(bucket).key(name)));
  }

  private boolean copyOntoItself(String name) throws IOException {
    return unlessOvertaken(
            "refresh",
            name,
            () ->
                client
                    .get()
                    .copyObject(
                        copy ->
                            copy.sourceBucket(bucket)
                                .sourceKey(name)
                                .destinationBucket(bucket)
                                .destinationKey(name)
                                .metadataDirective(MetadataDirective.REPLACE)
                                .metadata(Collections.singletonMap("reused", "true"))))
        .isPresent();
  }

  private Optional<String> write(String name, byte[] bytes, PutObjectRequest.Builder put)
      throws IOException {
    MarkedBytes marked = new MarkedBytes(bytes);
    PutObjectRequest request =
        put.bucket(bucket).key(name).contentMD5(signsBodies ? null : marked.md5()).build();
    return unlessOvertaken(
        "write", name, () -> unquoted(client.get().putObject(request, marked.body()).eTag()));
  }

  /** Nothing if the object is missing or a condition failed. Two writes at once are tried again. */
  private <T> Optional<T> unlessOvertaken(String action, String name, Supplier<T> request)
      throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        return Optional.of(request.get());
      } catch (SdkException e) {
        if (isMissing(e)
            || status(e) == CONDITION_FAILED
            || (READS.contains(action) && isHidden(e))) {
          return Optional.empty();
        } else if (status(e) != CONFLICT || tries == CONFLICT_TRIES) {
          throw failure(action, name, e);
        }
      }
    }
  }

  private GetObjectRequest range(String name, long offset, int length) {
    String range = "bytes=" + offset + "-" + (offset + length - 1);
    return GetObjectRequest.builder().bucket(bucket).key(name).range(range).build();
  }

  private static Instant seconds(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS);
  }

  private static String quoted(String etag) {
    return '"' + etag + '"';
  }

  private static String unquoted(String etag) {
    return etag.replace("\"", "");
  }

  private static boolean isMissing(SdkException e) {
    return status(e) == NOT_FOUND && !code(e).equals("NoSuchBucket");
  }

  /**
   * To one who may not list, S3 calls a missing object forbidden. A lookup's answer has no code.
   */
  private boolean isHidden(SdkException e) {
    return !mayList && status(e) == FORBIDDEN && code(e).matches("AccessDenied|");
  }

  private static int status(SdkException e) {
    return e instanceof S3Exception ? ((S3Exception) e).statusCode() : 0;
  }

  private static String code(SdkException e) {
    return Optional.ofNullable(((S3Exception) e).awsErrorDetails())
        .map(details -> details.errorCode())
        .orElse("");
  }

  /** The service's own message can quote a signature, so only its status and code are repeated. */
  private IOException failure(String action, String name, SdkException e) {
    if (!(e instanceof S3Exception)) {
      return new IOException(describe(action, name) + e.getMessage(), e);
    }
    String advice = status(e) == FORBIDDEN ? "; check the credential and its rights" : "";
    return new IOException(
        describe(action, name) + ("HTTP " + status(e) + " " + code(e)).trim() + advice);
  }

  private String describe(String action, String name) {
    return "S3 could not " + action + " " + name + " (bucket '" + bucket + "'): ";
  }
}
