package csgrid.cloud.server.accounts;

import org.jspecify.annotations.Nullable;

/**
 * One thing that somebody did, or tried to do.
 *
 * @param time in ISO 8601
 * @param user empty if the token was not known, or if the server acted by itself
 * @param refusal why it was not done
 */
public record AuditEntry(
    String time, String user, String action, String detail, @Nullable String refusal) {}
