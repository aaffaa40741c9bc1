import csgrid.cloud.mock.Command;
import csgrid.cloud.mock.CommandRequest;
import csgrid.cloud.mock.MockServer;
import csgrid.cloud.mock.Program;
import csgrid.cloud.mock.Project;
import csgrid.cloud.mock.Sga;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import sgaidl.JobControlAction;

/** Runs the plugin in the mock server, which throws as it closes if the contract was broken. */
public final class Try {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  public static void main(String[] arguments) throws Exception {
    Path build = Path.of("build").toAbsolutePath();
    Path folder = Files.createTempDirectory(build, "server");
    try (MockServer server = MockServer.builder(folder).plugins(build.resolve("plugins")).open()) {
      Properties settings = new Properties();
      settings.setProperty("csbase_sga_name", "example");
      Sga sga = server.startSga("local", settings);
      Project project = server.createProject("admin", "test");
      Program greet = server.installScript("greet", "1.0.0", "echo hello $1 > out.txt");
      Program nap = server.installScript("nap", "1.0.0", "exec sleep 600");

      Command greeting = sga.submit(CommandRequest.of(project, greet, "world"));
      Command napping = sga.submit(CommandRequest.of(project, nap));
      sga.forget();
      napping.control(JobControlAction.TERMINATE);

      System.out.println(greeting.await(LIMIT) + ": " + project.read("out.txt").strip());
      System.out.println(napping.await(LIMIT) + " after TERMINATE");
    }
  }
}
