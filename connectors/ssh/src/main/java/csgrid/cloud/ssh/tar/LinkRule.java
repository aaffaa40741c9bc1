package csgrid.cloud.ssh.tar;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.store.Links;
import java.util.Optional;

/** Decides which of the links that a host sends are made on the server. */
public interface LinkRule {
  /** Allows those that cannot lead out of the folder into which the tar is unpacked. */
  LinkRule WITHIN_THE_TAR =
      (name, target) ->
          Optional.of(target)
              .filter(text -> Links.isConfined(Entry.link(name, text, 0), TreePath.ROOT));

  /** What the link of this name in the tar is to point to, or empty if it is refused. */
  Optional<String> targetOf(TreePath name, String target);
}
