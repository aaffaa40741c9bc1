package csgrid.cloud.executor.gang;

import csgrid.cloud.executor.process.Job;
import csgrid.cloud.executor.sandbox.MemberView;
import csgrid.cloud.executor.sandbox.Sandbox;
import csgrid.cloud.protocol.message.Assignment.Wish;
import csgrid.cloud.protocol.message.Task;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of any node but the first: an agent waits in its sandbox for the first's calls. */
final class Follower implements GangRole {
  private final int rank;
  private final GangHost site;
  private final GangFolder folder;
  private volatile @Nullable LaunchListener listener;

  Follower(int rank, GangHost site, GangFolder folder) {
    this.rank = rank;
    this.site = site;
    this.folder = folder;
  }

  @Override
  public void open(Sandbox.Place place, Runnable told) throws IOException {
    folder.create(site.address(), place);
    listener = LaunchListener.open(folder, told);
  }

  @Override
  public boolean knowsItsNetwork() {
    return folder.knowsItsNetwork();
  }

  @Override
  public Job job(Job plain) throws IOException {
    Task agent = GangFolder.withHelpers(plain.task()).withArgv(GangFolder.AGENT);
    return plain.as(agent, folder.environment());
  }

  @Override
  public MemberView view() {
    return folder.view();
  }

  @Override
  public @Nullable String contact() {
    LaunchListener opened = listener;
    return opened == null ? null : opened.contact().encode();
  }

  @Override
  public Optional<Wish> wishWithoutTheSga(Wish latest) {
    LaunchListener opened = listener;
    if (opened == null) {
      return Optional.of(Wish.WITHDRAW).filter(wish -> latest == Wish.SUSPEND);
    }
    return switch (opened.firstNode()) {
      case PRESENT -> Optional.empty();
      case SILENT -> Optional.of(Wish.WITHDRAW);
      case FINISHED -> Optional.of(Wish.TERMINATE);
    };
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public void close() {
    LaunchListener opened = listener;
    if (opened != null) {
      opened.close();
    }
  }
}
