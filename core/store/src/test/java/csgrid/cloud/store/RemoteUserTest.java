package csgrid.cloud.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csgrid.cloud.files.Entry;
import csgrid.cloud.files.Hash;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.files.apply.Changes;
import csgrid.cloud.files.pattern.PathFilter;
import csgrid.cloud.store.format.Area;
import csgrid.cloud.store.format.ChangeWriter;
import csgrid.cloud.store.format.Content;
import csgrid.cloud.store.format.Frames;
import csgrid.cloud.store.format.Item;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.format.TreeRecord;
import csgrid.cloud.store.project.UserStorage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A client that shares no disk with its server. */
class RemoteUserTest extends ProjectFixture {
  private final UserStorage one = store.trees().receiverFor("one");
  private final UserStorage two = store.trees().receiverFor("two");

  @Test
  void anUploadResumesAndTheNextSendsOnlyWhatHasChanged() throws Exception {
    Trees.write(project().resolve("big"), Trees.random(1, 3 * CHUNK));
    failAfter(2, "put", "scopes/");
    assertThatThrownBy(() -> send(one)).hasMessageContaining("link is down");
    mend();
    files.resetCounters();
    send(one);
    assertThat(files.bytesWritten()).isBetween((long) CHUNK, CHUNK + 1000L);

    user("mkdir d; echo new >d/small");
    files.resetCounters();
    String tree = send(one);
    assertThat(files.bytesWritten()).isLessThan(1000);
    assertThat(one.storedBytes()).isEqualTo(3L * CHUNK + 4);
    fresh().trees().checkout(tree, local("node"));
    user("diff -r . ../node");

    Files.writeString(local("memory"), "damaged");
    assertThat(send(one)).isEqualTo(tree);
  }

  @Test
  void knowingAHashGivesNothingAndTellsNothing() throws IOException {
    byte[] secret = Trees.random(1, 300_000);
    Hash hash = Hash.of(secret);
    Trees.write(project().resolve("secret"), secret);
    String tree = send(one);
    snapshot();

    assertThat(one.has(hash.toString())).isTrue();
    assertThat(two.has(hash.toString())).isFalse();
    assertThat(two.owns(tree) || two.keep(tree)).isFalse();
    assertThatThrownBy(() -> two.change(tree, Frames.wrap(new byte[0])))
        .hasMessageContaining("sent no snapshot");
    assertThatThrownBy(() -> two.put(hash.toString(), new byte[1]))
        .hasMessageContaining("does not have the hash");
    for (Area area : List.of(Area.FILES, Area.RESULTS, Area.FILES.scope("user one"))) {
      Entry entry = Entry.file(TreePath.of("project/f"), secret.length, 0644, 0);
      TreeRecord put = new TreeRecord.Put(new Item(entry, new Content.Slice(hash, area, hash, 0)));
      byte[] records = ChangeWriter.frames(TreeStore.PROJECT, List.of(put)).get(0);
      assertThatThrownBy(() -> two.change(null, records)).hasMessageContaining("have not sent");
    }
  }

  @Test
  void aClientAppliesChangesThroughABrokenConnectionAndNamesWhatIsLost() throws Exception {
    user("mkdir -m 700 d; echo a >d/a; echo b >gone");
    Changes changes =
        run(send(one), "rm gone; seq 9000 >d/a; truncate -s 9M s; ln -s s l; seq 99999 >lost");
    results.delete(Layout.content(Hash.of(Files.readAllBytes(local("attempt1/lost")))));
    Files.delete(local("attempt1/lost"));
    AtomicInteger calls = new AtomicInteger();

    Changes received =
        Changes.decode(
            changes.encode(),
            paths -> {
              ByteArrayOutputStream out = new ByteArrayOutputStream();
              changes.sendContents(paths, out);
              assertThat(out.size()).isLessThan(100_000);
              byte[] sent = out.toByteArray();
              int call = calls.incrementAndGet();
              sent[9] ^= (byte) (call == 2 ? 1 : 0);
              return new ByteArrayInputStream(sent, 0, call == 1 ? 100 : sent.length);
            });

    assertThat(apply(received).describe()).singleElement().asString().startsWith("lost: ");
    assertThat(calls).hasValue(3);
    user("diff -r . ../attempt1");
  }

  private String send(UserStorage user) throws IOException {
    return TreeSender.send(project(), PathFilter.all(), user, local("memory")).hash();
  }
}
