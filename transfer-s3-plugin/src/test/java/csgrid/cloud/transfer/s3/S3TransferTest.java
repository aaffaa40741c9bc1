package csgrid.cloud.transfer.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import csbase.server.plugin.service.sgaservice.ISGADataTransfer;
import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.files.TreePath;
import csgrid.cloud.local.LocalAws;
import csgrid.cloud.local.Prerequisites;
import csgrid.cloud.s3.AwsAccess;
import csgrid.cloud.settings.Settings;
import csgrid.cloud.store.FileStore;
import csgrid.cloud.store.Trees;
import csgrid.cloud.store.format.Layout;
import csgrid.cloud.store.object.ListedObject;
import csgrid.cloud.store.object.Pages;
import csgrid.cloud.transfer.TransferContract;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@EnabledIf(Prerequisites.MOTO)
class S3TransferTest extends TransferContract {
  private static LocalAws aws;
  private static AwsAccess access;

  @BeforeAll
  static void start(@TempDir Path data) throws IOException {
    aws = LocalAws.start(data, null, Duration.ZERO);
    access = new AwsAccess(new Settings(aws.settings()));
  }

  @AfterAll
  static void stop() {
    S3Transfer.shutDown();
    access.close();
    aws.close();
  }

  @Override
  protected ISGADataTransfer newTransfer() throws IOException {
    S3Transfer.shutDown();
    for (ListedObject log : Pages.all(access.files(), Layout.LOGS)) {
      access.s3().deleteObject(it -> it.bucket(access.filesBucket()).key(log.name()));
    }
    S3Transfer created = new S3Transfer(name -> null);
    created.setSGAProperties(aws.settings());
    return created;
  }

  @Test
  void badSettingsAreListedAtTheFirstCall() {
    transfer.setSGAProperties(new Properties());

    assertThatThrownBy(() -> transfer.checkExistence(path(BOX)))
        .isInstanceOf(SGADataTransferException.class)
        .hasMessageContainingAll("aws_s3_endpoint", "aws_s3_bucket", "aws_access_key_id");
  }

  @Test
  void anotherProcessFindsEveryFileOfARunOfCopies() throws Exception {
    for (int i = 0; i < 100; i++) {
      Path file = Trees.write(dir.resolve("in/" + i), Trees.random(i, 4096));
      transfer.copyTo(path(file), path(BOX + "/" + i));
    }

    try (FileStore sga = new FileStore(access.files(), access.results())) {
      TreePath box = TreePath.of(BOX);
      Trees.checkout(sga, sga.snapshot(List.of(box)), box, dir.resolve("node"));
    }

    assertThat(Trees.describe(dir.resolve("node"))).isEqualTo(Trees.describe(dir.resolve("in")));
  }
}
