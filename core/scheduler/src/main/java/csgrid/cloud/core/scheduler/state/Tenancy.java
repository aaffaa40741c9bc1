package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.settings.Limits;
import org.immutables.value.Value;
import org.jspecify.annotations.Nullable;

/** Whose commands a machine may take. */
@Value.Immutable(builder = false)
public interface Tenancy {
  @Value.Parameter
  String tenant();

  /** Null for every user. */
  @Value.Parameter
  @Nullable String user();

  static Tenancy of(Needs needs, Limits limits) {
    return ImmutableTenancy.of(needs.tenant(), limits.keepsUsersApart() ? needs.user() : null);
  }

  static Tenancy everyone() {
    return ImmutableTenancy.of("", null);
  }
}
