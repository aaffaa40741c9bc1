package csgrid.cloud.server.tes;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Striped;
import csgrid.cloud.core.daemon.OpenBackend;
import csgrid.cloud.core.needs.Parameters;
import csgrid.cloud.core.needs.Requester;
import csgrid.cloud.core.needs.Sources;
import csgrid.cloud.protocol.message.Image;
import csgrid.cloud.settings.SettingsException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.Lock;

/**
 * Resolves executors' images. Tasks that wait together share one question to the registry, but no
 * task gets an answer from before it was created, since the tag may have moved.
 */
final class TaskImages {
  private record Question(OpenBackend sga, String user, String reference) {}

  private record Answer(Image image, long askedMillis) {}

  private final Striped<Lock> asking = Striped.lazyWeakLock(1024);
  private final Cache<Question, Answer> answers =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(10)).build();

  Image resolve(OpenBackend sga, String user, String reference, long createdMillis, Sources sources)
      throws IOException {
    Question question = new Question(sga, user, reference);
    Lock lock = asking.get(question);
    lock.lock();
    try {
      Answer answer = answers.getIfPresent(question);
      if (answer == null || answer.askedMillis() <= createdMillis) {
        long now = System.currentTimeMillis();
        Image image =
            sga.software(
                    Requester.of(user, false), "", Map.of(Parameters.IMAGE, reference), sources)
                .image();
        answer = new Answer(requireNonNull(image), now);
        answers.put(question, answer);
      }
      return answer.image();
    } catch (SettingsException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      lock.unlock();
    }
  }
}
