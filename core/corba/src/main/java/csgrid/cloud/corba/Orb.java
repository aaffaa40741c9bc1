package csgrid.cloud.corba;

import csgrid.cloud.mock.corba.Endpoint;
import csgrid.cloud.mock.corba.ManagerAddress;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Properties;
import java.util.function.Consumer;
import org.jacorb.orb.BufferManagerFactory;
import org.jacorb.orb.Forwarder;
import org.jacorb.orb.ParsedIOR;
import org.jacorb.orb.dsi.ServerRequest;
import org.jacorb.orb.iiop.IIOPAddress;
import org.jacorb.orb.iiop.IIOPProfile;
import org.jspecify.annotations.Nullable;
import org.omg.CONV_FRAME.CodeSetComponentInfoHelper;
import org.omg.CORBA.OBJECT_NOT_EXIST;
import org.omg.CORBA.ORB;
import org.omg.CORBA.SystemException;
import org.omg.CORBA.UserException;
import org.omg.IOP.IOR;
import org.omg.IOP.TAG_CODE_SETS;
import org.omg.IOP.TaggedProfile;
import org.omg.PortableServer.DynamicImplementation;
import org.omg.PortableServer.ForwardRequest;
import org.omg.PortableServer.POA;
import org.omg.PortableServer.POAHelper;
import org.omg.PortableServer.POAManagerPackage.AdapterInactive;
import org.omg.PortableServer.Servant;
import sgaidl.SGAManager;
import sgaidl.SGAManagerHelper;

/**
 * A JacORB that listens on one address, admits only its peers, speaks UTF-8 and puts a time limit
 * on every call.
 */
public final class Orb implements AutoCloseable {
  private static final String MANAGER_KEY = "SGAManager";
  private static final long CONNECT_MILLIS = 5_000;

  private final org.jacorb.orb.ORB orb;
  private final POA adapter;
  private final Endpoint endpoint;
  private final Runnable releaseGuard;

  private Orb(org.jacorb.orb.ORB orb, POA adapter, Endpoint endpoint, Runnable releaseGuard) {
    this.releaseGuard = releaseGuard;
    this.orb = orb;
    this.adapter = adapter;
    this.endpoint = endpoint;
  }

  /**
   * Starts to listen.
   *
   * @param advertised what references tell peers to call, where that is not {@code listen}
   * @param refusals gets a sentence about each peer that {@code security} turns away
   */
  public static Orb open(
      Endpoint listen,
      @Nullable Endpoint advertised,
      Duration timeout,
      LinkSecurity security,
      Consumer<String> refusals)
      throws IOException {
    InetAddress address = listen.resolve();
    if (address.isAnyLocalAddress() && advertised == null) {
      throw new IOException(
          "Peers cannot call " + listen.host() + ". Listen on one address of this machine");
    }
    // JacORB's log has nothing that our own messages lack, and slf4j would warn that it is dropped.
    System.getProperties().putIfAbsent("slf4j.internal.verbosity", "ERROR");
    int millis = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
    Properties options = options(millis);
    String literal = address.getHostAddress();
    String host = address instanceof Inet6Address ? "[" + literal + "]" : literal;
    options.setProperty("OAAddress", "iiop://" + host + ":" + listen.port());
    if (advertised != null) {
      options.setProperty("jacorb.ior_proxy_host", advertised.host().replaceAll("[\\[\\]]", ""));
      options.setProperty("jacorb.dns.enable", "on");
      options.setProperty("jacorb.dns.force_lookup", "off");
      options.setProperty("jacorb.dns.eager_resolve", "off");
      if (advertised.port() != 0) {
        options.setProperty("jacorb.ior_proxy_port", Integer.toString(advertised.port()));
      }
    }
    Runnable releaseGuard =
        GuardedSockets.install(new SocketGuard(security, millis, refusals), options);
    org.jacorb.orb.ORB orb = (org.jacorb.orb.ORB) ORB.init(new String[0], options);
    try {
      POA adapter = POAHelper.narrow(orb.resolve_initial_references("RootPOA"));
      adapter.the_POAManager().activate();
      IIOPProfile bound = (IIOPProfile) orb.getBasicAdapter().getEndpointProfiles().get(0);
      return new Orb(
          orb,
          adapter,
          listen.withPort(((IIOPAddress) bound.getAddress()).getPort()),
          releaseGuard);
    } catch (UserException | SystemException e) {
      orb.destroy();
      releaseGuard.run();
      String cause = String.valueOf(e.getMessage()).replaceFirst(".*Exception: ", "");
      throw new IOException(
          "Cannot listen on " + listen + ": " + cause + ". Choose another address or port", e);
    }
  }

  /** Where it listens, with the port that it got. */
  public Endpoint endpoint() {
    return endpoint;
  }

  /**
   * Serves a manager under a key that outlasts this process, and gives its address. Callers are
   * forwarded to the whole reference, from which they learn that it speaks UTF-8.
   */
  public ManagerAddress publish(Servant manager) {
    orb.addObjectKey(MANAGER_KEY, activate(new ForwardingServant(activate(manager))));
    return new ManagerAddress("1.2", endpoint, MANAGER_KEY);
  }

  @Override
  public void close() {
    try {
      // JacORB waits for calls under a lock that a call may need, so they must end first.
      adapter.the_POAManager().discard_requests(true);
    } catch (AdapterInactive | OBJECT_NOT_EXIST alreadyClosed) {
      return;
    }
    orb.destroy();
    releaseGuard.run();
  }

  org.omg.CORBA.Object activate(Servant servant) {
    try {
      return adapter.id_to_reference(adapter.activate_object(servant));
    } catch (UserException e) {
      throw new IllegalStateException("Cannot serve " + servant, e);
    }
  }

  void deactivate(org.omg.CORBA.Object reference) {
    try {
      adapter.deactivate_object(adapter.reference_to_id(reference));
    } catch (UserException e) {
      throw new IllegalStateException("Cannot stop serving an object", e);
    }
  }

  /**
   * Makes no call. A corbaloc names no character set, and with none agreed each side would assume
   * its own, so the reference is given UTF-8.
   */
  SGAManager manager(ManagerAddress address) {
    IIOPProfile profile =
        (IIOPProfile) new ParsedIOR(orb, address.toString()).getEffectiveProfile();
    profile.addComponent(
        TAG_CODE_SETS.value, orb.getLocalCodeSetComponentInfo(), CodeSetComponentInfoHelper.class);
    IOR reference = new IOR(SGAManagerHelper.id(), new TaggedProfile[] {profile.asTaggedProfile()});
    return ManagerStub.of(orb.string_to_object(new ParsedIOR(orb, reference).getIORString()));
  }

  private static Properties options(long millis) {
    Properties options = new Properties();
    options.setProperty("org.omg.CORBA.ORBClass", "org.jacorb.orb.ORB");
    options.setProperty("org.omg.CORBA.ORBSingletonClass", "org.jacorb.orb.ORBSingleton");
    // Or a jacorb.properties in the working folder would configure it.
    options.setProperty("jacorb.config.dir", "/dev/null");
    options.setProperty("jacorb.native_char_codeset", "UTF8");
    options.setProperty("jacorb.iiop.enable_loopback", "off");
    options.setProperty("jacorb.retries", "0");
    options.setProperty("jacorb.retry_interval", "1");
    options.setProperty("jacorb.connection.server.keepalive", "true");
    options.setProperty(
        "jacorb.connection.client.connect_timeout",
        Long.toString(Math.min(CONNECT_MILLIS, millis)));
    options.setProperty("jacorb.connection.client.pending_reply_timeout", Long.toString(millis));
    options.setProperty("jacorb.connection.request.write_timeout", Long.toString(millis));
    options.setProperty(BufferManagerFactory.PARAM_NAME, BoundedBuffers.class.getName());
    return options;
  }

  /**
   * A servant locator would be the usual way, but JacORB 3.9 hangs when one forwards. JacORB's
   * marker lets even {@code _is_a} through, which is a narrowing client's first call.
   */
  private static final class ForwardingServant extends DynamicImplementation implements Forwarder {
    private final org.omg.CORBA.Object target;

    ForwardingServant(org.omg.CORBA.Object target) {
      this.target = target;
    }

    @Override
    @SuppressWarnings("checkstyle:MethodName")
    public String[] _all_interfaces(POA poa, byte[] id) {
      return new String[] {SGAManagerHelper.id()};
    }

    @Override
    public void invoke(org.omg.CORBA.ServerRequest request) {
      ((ServerRequest) request).setLocationForward(new ForwardRequest(target));
    }
  }
}
