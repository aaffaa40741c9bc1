package csgrid.cloud.azure.blob;

import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.core.util.polling.LongRunningOperationStatus;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.AppendBlobRequestConditions;
import com.azure.storage.blob.models.BlobBeginCopySourceRequestConditions;
import com.azure.storage.blob.models.BlobDownloadHeaders;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.options.AppendBlobCreateOptions;
import com.azure.storage.blob.options.BlobBeginCopyOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import csgrid.cloud.protocol.store.Digests;
import csgrid.cloud.protocol.store.ObjectInfo;
import csgrid.cloud.protocol.store.ObjectPage;
import csgrid.cloud.protocol.store.ObjectPart;
import csgrid.cloud.protocol.store.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One Blob Storage container. Objects are block blobs, and logs are append blobs. */
public final class BlobObjectStore implements ObjectStore {
  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final int CONDITION_FAILED = 412;
  private static final int BAD_RANGE = 416;
  private static final Duration COPY_POLL = Duration.ofMillis(100);
  private static final Duration COPY_TIMEOUT = Duration.ofMinutes(5);

  private final Supplier<BlobContainerClient> client;

  public BlobObjectStore(BlobContainerClient container) {
    this(() -> container);
  }

  /** For an owner that replaces its client now and then. It is asked at every request. */
  public BlobObjectStore(Supplier<BlobContainerClient> client) {
    this.client = client;
  }

  /** Creates the container if it is missing. One that exists needs no right to create it. */
  public void ensureContainer() throws IOException {
    try {
      client.get().create();
    } catch (RuntimeException e) {
      boolean exists =
          has(e, BlobErrorCode.CONTAINER_ALREADY_EXISTS) || (status(e) == FORBIDDEN && exists());
      if (!exists) {
        throw failure("create", "the container", e);
      }
    }
  }

  @Override
  public Optional<ObjectInfo> head(String name) throws IOException {
    try {
      BlobProperties blob = blob(name).getProperties();
      return Optional.of(info(blob.getBlobSize(), blob.getETag(), blob.getMetadata()));
    } catch (RuntimeException e) {
      if (status(e) == NOT_FOUND) {
        return Optional.empty();
      }
      throw failure("look up", name, e);
    }
  }

  @Override
  public Optional<ObjectPart> read(String name, long offset, int length) throws IOException {
    while (true) {
      try {
        return Optional.of(download(name, offset, length));
      } catch (RuntimeException e) {
        if (status(e) == NOT_FOUND) {
          return Optional.empty();
        } else if (status(e) != BAD_RANGE) {
          throw failure("read", name, e);
        }
      }
      // The range starts past the end, unless the blob has grown since.
      Optional<ObjectInfo> info = head(name);
      if (!info.isPresent() || info.get().length() <= offset) {
        return info.map(found -> new ObjectPart(found, new byte[0]));
      }
    }
  }

  @Override
  public boolean readTo(String name, int length, OutputStream out) throws IOException {
    try {
      download(name, 0, length, out);
      return true;
    } catch (RuntimeException e) {
      // Only an empty blob has no first byte.
      if (status(e) == NOT_FOUND || status(e) == BAD_RANGE) {
        return status(e) == BAD_RANGE;
      }
      throw failure("read", name, e);
    }
  }

  @Override
  public boolean putIfAbsent(String name, byte[] bytes) throws IOException {
    BlockBlobSimpleUploadOptions upload =
        new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(bytes))
            .setContentMd5(md5(bytes))
            .setRequestConditions(expecting(null));
    try {
      blob(name).getBlockBlobClient().uploadWithResponse(upload, null, Context.NONE);
      return true;
    } catch (RuntimeException e) {
      if (lostRace(e)) {
        return false;
      }
      throw failure("write", name, e);
    }
  }

  @Override
  public boolean refresh(String name) throws IOException {
    try {
      // Any write of metadata renews the ETag and the modification time.
      blob(name).setMetadata(Collections.singletonMap("reused", "true"));
      return true;
    } catch (RuntimeException e) {
      if (status(e) == NOT_FOUND) {
        return false;
      }
      throw failure("refresh", name, e);
    }
  }

  @Override
  public Optional<String> createLog(
      String name, Map<String, String> metadata, @Nullable String replacedEtag) throws IOException {
    AppendBlobCreateOptions create =
        new AppendBlobCreateOptions()
            .setMetadata(metadata)
            .setRequestConditions(expecting(replacedEtag));
    try {
      return Optional.of(
          unquoted(
              blob(name)
                  .getAppendBlobClient()
                  .createWithResponse(create, null, Context.NONE)
                  .getValue()
                  .getETag()));
    } catch (RuntimeException e) {
      if (lostRace(e)) {
        return Optional.empty();
      }
      throw failure("create", name, e);
    }
  }

  @Override
  public Optional<String> append(String name, byte[] bytes, String etag, long length)
      throws IOException {
    AppendBlobRequestConditions unchanged =
        new AppendBlobRequestConditions().setIfMatch(quoted(etag)).setAppendPosition(length);
    try {
      return Optional.of(
          unquoted(
              blob(name)
                  .getAppendBlobClient()
                  .appendBlockWithResponse(
                      new ByteArrayInputStream(bytes),
                      bytes.length,
                      md5(bytes),
                      unchanged,
                      null,
                      Context.NONE)
                  .getValue()
                  .getETag()));
    } catch (RuntimeException e) {
      if (lostRace(e)) {
        return Optional.empty();
      }
      throw failure("append to", name, e);
    }
  }

  @Override
  public boolean copy(String source, String sourceEtag, String target, @Nullable String targetEtag)
      throws IOException {
    BlobClient from = blob(source);
    BlobBeginCopyOptions copy =
        new BlobBeginCopyOptions(from.getBlobUrl())
            .setSourceRequestConditions(
                new BlobBeginCopySourceRequestConditions().setIfMatch(quoted(sourceEtag)))
            .setDestinationRequestConditions(expecting(targetEtag))
            .setPollInterval(COPY_POLL);
    try {
      return LongRunningOperationStatus.SUCCESSFULLY_COMPLETED.equals(
          blob(target).beginCopy(copy).waitForCompletion(COPY_TIMEOUT).getStatus());
    } catch (RuntimeException e) {
      if (lostRace(e)) {
        return false;
      }
      throw failure("copy", source, e);
    }
  }

  @Override
  public boolean touch(String name, ObjectInfo seen) throws IOException {
    try {
      blob(name)
          .setMetadataWithResponse(seen.metadata(), expecting(seen.etag()), null, Context.NONE);
      return true;
    } catch (RuntimeException e) {
      if (lostRace(e)) {
        return false;
      }
      throw failure("touch", name, e);
    }
  }

  @Override
  public ObjectPage list(String prefix, @Nullable String marker, int maxObjects)
      throws IOException {
    try {
      return BlobPages.fetch(client.get(), prefix, marker, maxObjects);
    } catch (RuntimeException e) {
      throw failure("list", prefix, e);
    }
  }

  @Override
  public boolean delete(String name, String etag) throws IOException {
    try {
      blob(name).deleteWithResponse(null, expecting(etag), null, Context.NONE);
      return true;
    } catch (RuntimeException e) {
      if (lostRace(e)) {
        return false;
      }
      throw failure("delete", name, e);
    }
  }

  private BlobClient blob(String name) {
    return client.get().getBlobClient(name);
  }

  private ObjectPart download(String name, long offset, int length) {
    PartCollector bytes = new PartCollector(length);
    BlobDownloadHeaders headers = download(name, offset, length, bytes);
    String range = headers.getContentRange();
    long total =
        range == null ? bytes.size() : Long.parseLong(range.substring(range.indexOf('/') + 1));
    return new ObjectPart(info(total, headers.getETag(), headers.getMetadata()), bytes.take());
  }

  private BlobDownloadHeaders download(String name, long offset, int length, OutputStream out) {
    return blob(name)
        .downloadStreamWithResponse(
            out, new BlobRange(offset, (long) length), null, null, false, null, Context.NONE)
        .getDeserializedHeaders();
  }

  /** Asks about a blob, which needs fewer rights than asking about the container. */
  private boolean exists() {
    try {
      blob("probe").getProperties();
      return true;
    } catch (RuntimeException e) {
      return has(e, BlobErrorCode.BLOB_NOT_FOUND);
    }
  }

  private static ObjectInfo info(long length, String etag, @Nullable Map<String, String> metadata) {
    return ObjectInfo.of(
        length, unquoted(etag), metadata == null ? Collections.emptyMap() : metadata);
  }

  private static BlobRequestConditions expecting(@Nullable String etag) {
    BlobRequestConditions conditions = new BlobRequestConditions();
    return etag == null ? conditions.setIfNoneMatch("*") : conditions.setIfMatch(quoted(etag));
  }

  private static String quoted(String etag) {
    return '"' + etag + '"';
  }

  private static String unquoted(String etag) {
    return etag.replace("\"", "");
  }

  /** Lets the service refuse bytes that were damaged on the way. */
  private static byte[] md5(byte[] bytes) {
    try {
      return Digests.inTurn(MessageDigest.getInstance("MD5"), bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM provides MD5", e);
    }
  }

  private static boolean lostRace(RuntimeException e) {
    return status(e) == CONDITION_FAILED
        || has(e, BlobErrorCode.BLOB_NOT_FOUND)
        || has(e, BlobErrorCode.BLOB_ALREADY_EXISTS)
        || has(e, BlobErrorCode.PENDING_COPY_OPERATION);
  }

  private static boolean has(RuntimeException e, BlobErrorCode code) {
    return e instanceof BlobStorageException
        && code.equals(((BlobStorageException) e).getErrorCode());
  }

  private static int status(RuntimeException e) {
    return e instanceof BlobStorageException ? ((BlobStorageException) e).getStatusCode() : 0;
  }

  /** The service's own message can quote a signature, so only its status and code are repeated. */
  private IOException failure(String action, String name, RuntimeException e) {
    String what =
        "Blob Storage could not "
            + action
            + " "
            + name
            + " (container '"
            + client.get().getBlobContainerName()
            + "'): ";
    if (!(e instanceof BlobStorageException)) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      return new IOException(what + cause, e);
    }
    String advice = status(e) == FORBIDDEN ? "; check the credential and its rights" : "";
    return new IOException(
        what + "HTTP " + status(e) + " " + ((BlobStorageException) e).getErrorCode() + advice);
  }
}
