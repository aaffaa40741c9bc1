package csgrid.cloud.local.compute;

import csgrid.cloud.local.http.Reply;
import java.util.Map;

/** A refusal in Azure Resource Manager's form. */
final class ApiException extends Exception {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String code;

  ApiException(int status, String code, String message) {
    super(message);
    this.status = status;
    this.code = code;
  }

  static ApiException invalid(String message) {
    return new ApiException(400, "InvalidParameter", message);
  }

  Map<String, String> error() {
    return Map.of("code", code, "message", String.valueOf(getMessage()));
  }

  Reply reply() {
    Reply reply = Reply.json(status, Map.of("error", error()));
    return status == 429 ? reply.withHeader("Retry-After", "1") : reply;
  }
}
