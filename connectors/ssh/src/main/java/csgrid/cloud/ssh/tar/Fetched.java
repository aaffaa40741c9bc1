package csgrid.cloud.ssh.tar;

import csgrid.cloud.store.Refusal;
import java.util.List;
import org.immutables.value.Value;

/** What a download did. Names are below its folder, with no leading "./" and no trailing slash. */
@Value.Immutable
public interface Fetched {
  /** The files, links and folders, in the order they came. */
  List<String> written();

  List<Refusal> refused();
}
