package csgrid.cloud.core.needs;

import csgrid.cloud.images.ImageSettings;
import csgrid.cloud.settings.CommandSettings;
import csgrid.cloud.settings.Setting;
import csgrid.cloud.settings.Settings;
import java.util.Collections;
import java.util.List;

/** What the administrator lets a command's own parameters ask for. */
final class SoftwareSettings {
  static final Setting<List<String>> SHARED_FOLDERS =
      Setting.of(
          "sga_shared_folders",
          SoftwareRequest.MOUNT.type(),
          "the server's folders in which a CSGrid command may name mounts, images and secrets");

  final boolean networkOnRequest;
  final ImageSettings images;
  final SharedFolders sharedFolders;

  SoftwareSettings(Settings settings) {
    networkOnRequest = settings.get(CommandSettings.NETWORK);
    sharedFolders =
        new SharedFolders(settings.find(SHARED_FOLDERS).orElse(Collections.emptyList()));
    images = new ImageSettings(settings);
  }
}
