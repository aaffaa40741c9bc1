package csgrid.cloud.server.users;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.api.ServiceException.Kind;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;

/** Work for a caller, which may meet a failing disk or store. */
public interface ServiceCall<T> {
  T call() throws IOException, ServiceException;

  static <T> T run(ServiceCall<T> work) throws ServiceException {
    try {
      return work.call();
    } catch (StoreException e) {
      throw new ServiceException(Kind.REFUSED, String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw new ServiceException(Kind.UNAVAILABLE, FileFaults.describe(e), e);
    }
  }
}
