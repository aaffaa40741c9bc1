package csgrid.cloud.executor.gang;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import csgrid.cloud.protocol.message.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files through which a command hears of its nodes and lets them go. The folder is the
 * command's to write, so nothing in it is opened: files are renamed into it, looked for and
 * removed. Only {@link #consents} is thread-safe.
 */
final class Notices {
  private static final Logger LOG = LoggerFactory.getLogger(Notices.class);
  private static final String READY = ".ready";
  private static final String ASKED = ".asked";
  private static final String RELEASED = ".released";

  private final GangFolder folder;
  private final Map<String, Peer> posted = new HashMap<>();
  private final Set<String> consents = new CopyOnWriteArraySet<>();

  Notices(GangFolder folder) {
    this.folder = folder;
  }

  List<String> consents() {
    return List.copyOf(consents);
  }

  boolean isLetGo(Peer peer) {
    return consents.contains(peer.attemptKey());
  }

  /** Takes the answers to open questions. Returns true if there was a new one. */
  boolean collect() {
    boolean news = false;
    for (Peer peer : posted.values()) {
      if (!peer.askedToGo()) {
        // Left there, it would keep the command from a node that is still its own.
        remove(peer, RELEASED);
      } else if (Files.isRegularFile(file(peer, RELEASED), NOFOLLOW_LINKS)) {
        news |= consents.add(peer.attemptKey());
      }
    }
    return news;
  }

  /** Makes the files tell of these peers and no others. */
  void post(Collection<Peer> peers) {
    Map<String, Peer> gone = new HashMap<>(posted);
    peers.forEach(peer -> gone.remove(peer.attemptKey()));
    for (Peer peer : gone.values()) {
      posted.remove(peer.attemptKey());
      remove(peer, READY, ASKED, RELEASED);
    }
    for (Peer peer : peers) {
      Peer before = posted.put(peer.attemptKey(), peer);
      if (before == null) {
        remove(peer, RELEASED);
        write(peer, READY);
      }
      boolean wasAsked = before != null && before.askedToGo();
      if (peer.askedToGo() && !wasAsked) {
        // An answer that was there before the question is none.
        remove(peer, RELEASED);
        write(peer, ASKED);
      } else if (wasAsked && !peer.askedToGo()) {
        remove(peer, ASKED, RELEASED);
      }
    }
  }

  private void write(Peer peer, String kind) {
    try {
      folder.replace(file(peer, kind), peer.attemptKey() + "\n");
    } catch (IOException e) {
      LOG.warn("The command is in the way of the notice {}{}: {}", peer.node(), kind, e.toString());
    }
  }

  private void remove(Peer peer, String... kinds) {
    for (String kind : kinds) {
      try {
        Files.deleteIfExists(file(peer, kind));
      } catch (IOException e) {
        LOG.debug("Cannot remove the notice {}{}: {}", peer.node(), kind, e.toString());
      }
    }
  }

  private Path file(Peer peer, String kind) {
    return folder.view().notices().resolve(peer.node() + kind);
  }
}
