package csgrid.cloud.mock.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine;

@CommandLine.Command(name = "doctor", description = "Check settings and services.")
final class DoctorCommand implements Callable<Integer> {
  final Interruption interruption;

  DoctorCommand(Interruption interruption) {
    this.interruption = interruption;
  }

  @Override
  public Integer call() throws Failure {
    throw new Failure("sga doctor is not built yet");
  }
}
