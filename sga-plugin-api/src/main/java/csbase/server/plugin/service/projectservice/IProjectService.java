package csbase.server.plugin.service.projectservice;

import csbase.server.plugin.service.ServiceException;

/** The host's repository of users' projects. Paths are segments below a project's folder. */
public interface IProjectService {
  String getProjectRepositoryPath();

  boolean existsProject(Object projectId);

  boolean existsFile(Object projectId, String[] path);

  void createDirectory(Object projectId, String[] path);

  void createDirectory(Object projectId, String[] parent, String name);

  void copyFile(Object projectId, String[] file, String[] folder);

  void copyFile(Object projectId, String[] file, String[] folder, String name);

  void copyFile(Object projectId, String[] file, Object targetProjectId, String[] folder);

  void removeFile(Object projectId, String[] path) throws ServiceException;
}
