package csgrid.cloud.core.needs;

import java.util.Collection;

/** Whose command it is. Anybody can claim any program, so this decides who may use a rule. */
public final class Requester {
  private final String name;
  private final boolean proven;
  private final boolean administrator;

  private Requester(String name, boolean proven, boolean administrator) {
    this.name = name;
    this.proven = proven;
    this.administrator = administrator;
  }

  /** A user for whom the server vouches. An administrator may use every rule. */
  public static Requester of(String name, boolean administrator) {
    return new Requester(name, true, administrator);
  }

  /** A name that is good enough for reports, but which its bearer may have chosen. */
  public static Requester unproven(String name) {
    return new Requester(name, false, false);
  }

  public String name() {
    return name;
  }

  boolean isAdministrator() {
    return administrator;
  }

  boolean isAmong(Collection<String> users) {
    return proven && users.contains(name);
  }

  @Override
  public String toString() {
    return proven ? name : "a user whom the host's command line does not name";
  }
}
