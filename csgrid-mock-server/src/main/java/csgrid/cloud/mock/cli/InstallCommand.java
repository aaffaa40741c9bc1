package csgrid.cloud.mock.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine;

@CommandLine.Command(name = "install", description = "Put the plugins in a CSGrid server's plugin folder.")
final class InstallCommand implements Callable<Integer> {
  @Override
  public Integer call() throws Failure {
    throw new Failure("sga install is not built yet");
  }
}
