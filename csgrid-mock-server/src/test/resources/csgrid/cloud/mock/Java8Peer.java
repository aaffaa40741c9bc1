import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Properties;
import org.omg.CORBA.IntHolder;
import org.omg.CORBA.ORB;
import org.omg.PortableServer.POA;
import org.omg.PortableServer.POAHelper;
import sgaidl.*;

/**
 * A server and a daemon on Java 8's own ORB, with stubs from idlj. It prints each call that it
 * gets, and makes the call that each line of its input names.
 */
public final class Java8Peer {
  static final String TEXT = "a\u00e7\u00e3o \u65e5\u672c \ud83d\ude00";
  static PrintStream out;
  static ORB orb;
  static POA poa;
  static volatile SGADaemon daemon;
  static volatile SGACommand command;
  static volatile String commandId;
  static SGAManager manager;

  public static void main(String[] arguments) throws Exception {
    out = new PrintStream(System.out, true, "UTF-8");
    Properties options = new Properties();
    options.setProperty("com.sun.CORBA.ORBServerHost", "127.0.0.1");
    options.setProperty("com.sun.CORBA.ORBServerPort", arguments[0]);
    orb = ORB.init(new String[0], options);
    poa = POAHelper.narrow(orb.resolve_initial_references("RootPOA"));
    poa.the_POAManager().activate();
    orb.getClass()
        .getMethod("register_initial_reference", String.class, org.omg.CORBA.Object.class)
        .invoke(orb, "Manager", poa.servant_to_reference(new Manager()));
    out.println(orb.getClass().getName());
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      try {
        out.println(call(line));
      } catch (InvalidCommandException e) {
        out.println("InvalidCommandException " + e.message);
      } catch (Exception e) {
        e.printStackTrace();
        out.println(e.getClass().getSimpleName());
      }
    }
    System.exit(0);
  }

  static Object call(String line) throws Exception {
    String[] words = line.split(" ", 2);
    switch (words[0]) {
      case "execute":
        command = daemon.executeCommand(TEXT, words[1], new Pair[] {new Pair(TEXT, "")});
        return "executed";
      case "poll":
        return command.getRunningCommandInfo().processData[0][1].value;
      case "hold":
        command.control(JobControlAction.HOLD, "");
        return "held";
      case "path":
        return daemon.getPath(TEXT);
      case "shutdown":
        daemon.control(SGAControlAction.SHUTDOWN);
        return "sent";
      case "join":
        manager = SGAManagerHelper.narrow(orb.string_to_object(words[1]));
        IntHolder renewal = new IntHolder();
        Pair[] text = {new Pair("text", TEXT)};
        SGADaemon self = SGADaemonHelper.narrow(poa.servant_to_reference(new Daemon()));
        manager.registerSGA(self, "old", new SGAProperties(text, new Pair[][] {text}), renewal);
        return "renewal " + renewal.value;
      case "complete":
        return manager.commandCompleted(
            "old", command, commandId, new CompletedCommandInfo(3, 2, -1));
      default:
        return manager.commandLost("old", words[1]);
    }
  }

  static final class Manager extends SGAManagerPOA {
    public void registerSGA(SGADaemon sga, String name, SGAProperties offered, IntHolder renewal) {
      daemon = sga;
      renewal.value = 77;
      for (Pair pair : offered.properties) {
        if (pair.key.equals("text")) {
          out.println("registerSGA " + name + " " + pair.value);
        }
      }
    }

    public void unregisterSGA(SGADaemon sga, String name) {}

    public boolean isRegistered(SGADaemon sga, String name) {
      return sga._is_equivalent(daemon);
    }

    public boolean updateSGAInfo(SGADaemon sga, String name, SGAProperties offered)
        throws SGANotRegisteredException {
      throw new SGANotRegisteredException(TEXT);
    }

    public boolean commandCompleted(
        String name, SGACommand job, String id, CompletedCommandInfo t) {
      out.println(
          "commandCompleted " + id + " " + t.elapsedTimeSec + " " + job._is_equivalent(command));
      return true;
    }

    public boolean commandLost(String name, String id) {
      return false;
    }

    public boolean commandRetrieved(String name, RetrievedInfo[] commands) {
      return true;
    }
  }

  static final class Daemon extends SGADaemonPOA {
    public void ping() {}

    public SGACommand executeCommand(String line, String id, Pair[] parameters)
        throws MissingParameterException {
      Pair last = parameters[parameters.length - 1];
      if (!last.key.equals("text")) {
        throw new MissingParameterException(new String[] {TEXT});
      }
      out.println("executeCommand " + last.value);
      commandId = id;
      try {
        command = SGACommandHelper.narrow(poa.id_to_reference(poa.activate_object(new Job())));
      } catch (org.omg.CORBA.UserException e) {
        throw new IllegalStateException(e);
      }
      return command;
    }

    public SGAPath getPath(String path) {
      return new SGAPath(path, 1.5, false, true, TEXT, true, false, true, true);
    }

    public SGAPath[] getPaths(String root) throws InvalidPathException {
      throw new InvalidPathException();
    }

    public void setDefaultConfigKeys(String[] keys) {}

    public void setDefaultInfoKeys(String[] keys) {}

    public void control(SGAControlAction action) {
      out.println("control " + action.value());
    }
  }

  static final class Job extends SGACommandPOA {
    public void control(JobControlAction action, String child) throws InvalidTransitionException {
      throw new InvalidTransitionException();
    }

    public RunningCommandInfo getRunningCommandInfo() {
      Pair[] process = {new Pair(COMMAND_STATE.value, "RUNNING"), new Pair("text", TEXT)};
      return new RunningCommandInfo(new Pair[][] {process}, new Pair[0]);
    }
  }
}
