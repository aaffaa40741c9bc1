package csgrid.cloud.sga.fogbow;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import org.immutables.value.Value;

/** A place to order VMs from, and how its VMs are reached. */
@Value.Immutable
@JsonDeserialize(as = ImmutableSite.class)
interface Site {
  String provider();

  /** Empty for the provider's default cloud. */
  String cloud();

  boolean publicIp();

  /** Whether it drops the user data that would give a VM its host key. */
  boolean pinsFirstHostKey();

  default String name() {
    return cloud().isEmpty() ? provider() : provider() + "/" + cloud();
  }
}
