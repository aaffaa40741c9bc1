package csbase.server.plugin.service.sgaservice;

import org.omg.CORBA.Context;
import org.omg.CORBA.ContextList;
import org.omg.CORBA.DomainManager;
import org.omg.CORBA.ExceptionList;
import org.omg.CORBA.InterfaceDef;
import org.omg.CORBA.NO_IMPLEMENT;
import org.omg.CORBA.NVList;
import org.omg.CORBA.NamedValue;
import org.omg.CORBA.ORB;
import org.omg.CORBA.Policy;
import org.omg.CORBA.PolicyListHolder;
import org.omg.CORBA.Request;
import org.omg.CORBA.SetOverrideType;
import sgaidl.SGACommand;
import sgaidl.SGACommandHelper;

/** Lets a plain object stand as an {@link SGACommand}, with no ORB behind it. */
// CORBA chose the names, and which of them override depends on whose org.omg classes are in use.
@SuppressWarnings({"checkstyle:MethodName", "MissingOverride"})
public abstract class SGADaemonCommand implements SGACommand {
  private static final long serialVersionUID = 1L;
  private static final String OBJECT_ID = "IDL:omg.org/CORBA/Object:1.0";

  public String _repository_id() {
    return SGACommandHelper.id();
  }

  public boolean _is_a(String repositoryId) {
    return SGACommandHelper.id().equals(repositoryId) || OBJECT_ID.equals(repositoryId);
  }

  public boolean _is_equivalent(org.omg.CORBA.Object other) {
    return equals(other);
  }

  public boolean _non_existent() {
    return false;
  }

  public boolean _validate_connection(PolicyListHolder inconsistent) {
    return true;
  }

  public int _hash(int maximum) {
    return (int) Math.floorMod((long) hashCode(), maximum + 1L);
  }

  public org.omg.CORBA.Object _duplicate() {
    return this;
  }

  public void _release() {
    // The garbage collector owns a local object.

  }

  public DomainManager[] _get_domain_managers() {
    throw needsOrb();
  }

  public InterfaceDef _get_interface() {
    throw needsOrb();
  }

  public ORB _get_orb() {
    throw needsOrb();
  }

  public org.omg.CORBA.Object _get_component() {
    throw needsOrb();
  }

  public org.omg.CORBA.Object _get_interface_def() {
    throw needsOrb();
  }

  public org.omg.CORBA.Object _set_policy_override(Policy[] policies, SetOverrideType mode) {
    throw needsOrb();
  }

  public org.omg.CORBA.Object _set_policy_overrides(Policy[] policies, SetOverrideType mode) {
    throw needsOrb();
  }

  public Policy _get_client_policy(int type) {
    throw needsOrb();
  }

  public Policy _get_policy(int type) {
    throw needsOrb();
  }

  public Policy[] _get_policy_overrides(int[] types) {
    throw needsOrb();
  }

  public Request _create_request(
      Context context, String operation, NVList arguments, NamedValue result) {
    throw needsOrb();
  }

  public Request _create_request(
      Context context,
      String operation,
      NVList arguments,
      NamedValue result,
      ExceptionList exceptions,
      ContextList contexts) {
    throw needsOrb();
  }

  public Request _request(String operation) {
    throw needsOrb();
  }

  private static NO_IMPLEMENT needsOrb() {
    return new NO_IMPLEMENT("This command is a local object and has no ORB");
  }
}
