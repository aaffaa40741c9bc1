package csgrid.cloud.server.users;

import static java.util.Objects.requireNonNullElse;

import csgrid.cloud.files.disk.FileFaults;
import csgrid.cloud.server.api.Submission;
import csgrid.cloud.server.api.files.SnapshotTime;
import csgrid.cloud.server.sga.Sender;
import csgrid.cloud.server.sga.Senders;
import csgrid.cloud.server.sga.SgaRegistry;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.format.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each sender's submissions may name and where they may run, as the users' file says now. */
public final class Rights implements Senders {
  private static final Logger LOG = LoggerFactory.getLogger(Rights.class);

  private final UserFile users;
  private final Uploads uploads;
  private final GrantedFiles granted;
  private final SgaRegistry sgas;
  private final Predicate<String> shared;

  /** Reads from a user's granted folders, through no link that they could swap in meanwhile. */
  public interface GrantedFiles {
    /** Returns the tree of a folder, or one that holds only the file. */
    String store(String user, String path, FileStore into) throws IOException;
  }

  /** {@code shared} tells by its name whether an SGA takes other commands than the owner's. */
  public Rights(
      UserFile users,
      Uploads uploads,
      GrantedFiles granted,
      SgaRegistry sgas,
      Predicate<String> shared) {
    this.users = users;
    this.uploads = uploads;
    this.granted = granted;
    this.sgas = sgas;
    this.shared = shared;
  }

  @Override
  public Sender of(Submission submission) {
    return new SubmissionSender(submission);
  }

  private final class SubmissionSender implements Sender {
    private final Submission submission;
    private final String uploader;

    SubmissionSender(Submission submission) {
      this.submission = submission;
      uploader = requireNonNullElse(submission.sender(), UserFile.OWNER);
    }

    @Override
    public Optional<String> refusal(String sgaName) {
      if (submission.sender() != null && !shared.test(sgaName)) {
        return Optional.of(Uploads.ownersOnly(sgaName));
      }
      try {
        boolean metered = sgas.get(sgaName).opened().isPresent();
        return metered || !users.limitsOf(submission.user()).hasBudget()
            ? Optional.empty()
            : Optional.of(
                "%s cannot keep to a budget, and %s has one".formatted(sgaName, submission.user()));
      } catch (IOException e) {
        return Optional.of(FileFaults.describe(e));
      }
    }

    @Override
    public boolean isAdministrator() {
      try {
        return submission.sender() == null
            || users.named(uploader).filter(user -> user.admin() && !user.revoked()).isPresent();
      } catch (IOException e) {
        LOG.warn("{} counts as no administrator, since the users cannot be read", uploader, e);
        return false;
      }
    }

    @Override
    public Optional<SnapshotTime> sentAt() {
      String upload = submission.upload();
      return upload == null ? Optional.empty() : uploads.begun(uploader, upload);
    }

    @Override
    public Optional<String> sentTree(String path, FileStore into) throws IOException {
      String upload = submission.upload();
      Optional<String> tree =
          upload == null ? Optional.empty() : uploads.deliver(uploader, upload, path, into);
      boolean isProject = path.equals(submission.project());
      if (upload != null && tree.isEmpty() && isProject) {
        throw new StoreException("The upload " + upload + " lacks the project " + path);
      }
      return tree.isPresent() || isProject || submission.sender() == null
          ? tree
          : Optional.of(granted.store(uploader, path, into));
    }

    /** No check would hold, since a user can put a link in a path before it is used. */
    @Override
    public Path open(String path) throws IOException {
      if (submission.sender() != null) {
        throw new StoreException(
            "Only the server's owner may use %s in place on the server. Use an SGA that has a store"
                .formatted(path));
      }
      return Path.of(path);
    }
  }
}
