package csgrid.cloud.cli.install;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import csgrid.cloud.cli.common.Distribution;
import csgrid.cloud.cli.common.Failure;
import csgrid.cloud.cli.common.JsonOption;
import csgrid.cloud.cli.install.Installation.Action;
import csgrid.cloud.cli.install.Installation.Change;
import csgrid.cloud.text.Printable;
import csgrid.cloud.text.Table;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@CommandLine.Command(
    name = "install",
    description = "Put the plugins in a CSGrid server's plugin folder.",
    sortOptions = false,
    footer =
        "%nOlder copies are replaced, whatever their names, and no other file is touched. The"
            + " server reads the folder when it starts."
            + "%n%nExample:%n  sga install --into /opt/csgrid/plugins azure,blob"
            + "%n%nExits with 0, or 125 if it fails.")
public final class InstallCommand implements Callable<Integer> {
  @Option(
      names = "--into",
      required = true,
      paramLabel = "DIR",
      description = "The server's plugin folder.")
  Path into = Path.of("");

  @Option(names = "--remove", description = "Take the plugins out instead.")
  boolean remove;

  @Option(names = "--allow-downgrade", description = "Replace a newer version too.")
  boolean allowDowngrade;

  @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
  boolean dryRun;

  @Mixin JsonOption json = new JsonOption();

  @Parameters(
      paramLabel = "PLUGIN",
      split = ",",
      description = "Only these, such as azure with blob, or aws with s3. Default: all.")
  List<String> names = new ArrayList<>();

  @Override
  public Integer call() throws IOException, Failure {
    Path source = Distribution.locate().plugins();
    List<PluginJar> plugins = chosen(source);
    boolean existed = checkFolder(source);
    Installation installation;
    try {
      installation = new Installation(into.toAbsolutePath());
      for (PluginJar plugin : plugins) {
        if (remove) {
          installation.remove(plugin);
        } else {
          installation.add(plugin, allowDowngrade);
        }
      }
      if (!dryRun) {
        installation.apply();
      }
    } catch (AccessDeniedException e) {
      throw new Failure(
          "Cannot change " + into + ": permission denied. Run this as the folder's owner");
    } catch (IOException e) {
      throw new Failure("Cannot change " + into + ": " + Failure.describe(e));
    }
    if (json.wanted) {
      JsonOption.print(toJson(installation), System.out);
    } else {
      print(installation, existed);
    }
    return 0;
  }

  /** Says whether the folder exists. */
  private boolean checkFolder(Path source) throws IOException, Failure {
    boolean exists = Files.exists(into);
    if ((exists || remove) && !Files.isDirectory(into)) {
      throw new Failure("--into " + into + " is not a folder. Name the server's plugin folder");
    }
    if (exists && Files.isSameFile(into, source)) {
      throw new Failure("--into " + into + " is sga's own folder. Name the server's plugin folder");
    }
    return exists;
  }

  private List<PluginJar> chosen(Path source) throws IOException, Failure {
    List<PluginJar> all = PluginJar.allIn(source);
    try (var files = Files.list(source)) {
      if (all.isEmpty() || files.count() != all.size()) {
        throw new Failure(source + " is damaged or incomplete. Unpack or build it again");
      }
    }
    for (String name : names) {
      if (all.stream().noneMatch(plugin -> isCalled(plugin, name))) {
        throw new Failure(
            "There is no plugin named %s. Choose from %s"
                .formatted(
                    name,
                    all.stream().map(PluginJar::shortName).collect(Collectors.joining(", "))));
      }
    }
    return all.stream()
        .filter(
            plugin -> names.isEmpty() || names.stream().anyMatch(name -> isCalled(plugin, name)))
        .toList();
  }

  private static boolean isCalled(PluginJar plugin, String name) {
    return name.equalsIgnoreCase(plugin.shortName())
        || List.of(name, name + ".jar").contains(plugin.fileName());
  }

  private ObjectNode toJson(Installation installation) {
    ObjectNode report = JsonOption.document();
    report.put("folder", into.toAbsolutePath().toString()).put("dry_run", dryRun);
    ArrayNode plugins = report.putArray("plugins");
    for (Change change : installation.changes()) {
      ArrayNode earlier =
          plugins
              .addObject()
              .put("name", change.plugin().shortName())
              .put("version", change.plugin().version())
              .put("file", installation.target(change.plugin()).toString())
              .put("action", label(change))
              .putArray("earlier");
      for (PluginJar copy : change.earlier()) {
        earlier.addObject().put("file", copy.file().toString()).put("version", copy.version());
      }
    }
    return report;
  }

  private void print(Installation installation, boolean folderExisted) {
    Table table = new Table();
    for (Change change : installation.changes()) {
      PluginJar plugin = change.plugin();
      String earlier =
          change.earlier().stream()
              .map(copy -> " (was " + copy.fileName() + " " + copy.version() + ")")
              .collect(Collectors.joining());
      String what = remove ? plugin.shortName() : plugin.fileName() + " " + plugin.version();
      table.add(label(change), what + earlier);
    }
    System.out.print(table.text());
    if (dryRun) {
      System.out.println("This was a dry run: nothing has changed.");
    } else if (!folderExisted) {
      System.out.println(
          "Created "
              + Printable.line(into.toString())
              + ". Check that the server reads its plugins there.");
    } else if (installation.changes().stream()
        .anyMatch(
            change -> change.action() != Action.UNCHANGED && change.action() != Action.ABSENT)) {
      System.out.println("Restart the server for this to take effect.");
    }
  }

  private static String label(Change change) {
    return change.action().name().toLowerCase(Locale.ROOT);
  }
}
