package csgrid.cloud.azure.bus;

import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusSenderAsyncClient;
import csgrid.cloud.protocol.message.Messages;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Sends messages to one queue or topic. */
final class Outbox implements AutoCloseable {
  // Whatever matters is repeated, and orders for a deleted node must not stay for ever.
  private static final Duration TIME_TO_LIVE = Duration.ofHours(1);
  private static final Duration SEND_LIMIT = Duration.ofSeconds(20);

  private final ServiceBusSenderAsyncClient sender;

  Outbox(ServiceBusSenderAsyncClient sender) {
    this.sender = sender;
  }

  void send(Object content, @Nullable String session) throws IOException {
    byte[] body = Messages.encode(content);
    if (body.length > Messages.MAX_BYTES) {
      throw new IOException("A message of " + body.length + " bytes is too large for Service Bus");
    }
    // A fresh id each time, or duplicate detection would drop a deliberate repeat.
    ServiceBusMessage message =
        new ServiceBusMessage(body)
            .setMessageId(UUID.randomUUID().toString())
            .setContentType("application/json")
            .setTimeToLive(TIME_TO_LIVE);
    if (session != null) {
      message.setSessionId(session);
    }
    try {
      sender.sendMessage(message).block(SEND_LIMIT);
    } catch (RuntimeException e) {
      throw failure(e, "");
    }
  }

  /** Opens the link, which shows that the address, the credential and the entity are right. */
  void verify() throws IOException {
    try {
      sender.createMessageBatch().block(SEND_LIMIT);
    } catch (RuntimeException e) {
      throw failure(e, ". Check the azure_servicebus_* settings, and that the entity exists");
    }
  }

  private IOException failure(RuntimeException cause, String advice) {
    // The SDK appends its connection's whole context.
    String reason = String.valueOf(cause.getMessage()).replaceFirst("(?s),? errorContext\\[.*", "");
    return new IOException(
        "Cannot send to "
            + sender.getEntityPath()
            + " on "
            + sender.getFullyQualifiedNamespace()
            + ": "
            + reason
            + advice,
        cause);
  }

  @Override
  public void close() {
    sender.close();
  }
}
