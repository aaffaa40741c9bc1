package csbase.server.plugin.service.algorithmservice;

/** The host's repository of programs. */
public interface IAlgorithmService {
  String getAlgorithmRepositoryPath();
}
