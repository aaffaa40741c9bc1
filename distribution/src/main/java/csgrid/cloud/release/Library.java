package csgrid.cloud.release;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;

/** A jar in a Maven repository, with what its POM and its own files say of its licence. */
record Library(Path repository, Path jar) {
  private static final String LEGAL_FILE =
      "(?i)(.*/)?[\\w-]*(licen[sc]e|notice)[\\w-]*(\\.(txt|md))?";

  String coordinates() {
    Path place = repository.relativize(jar);
    int artifact = place.getNameCount() - 3;
    String group = place.subpath(0, artifact).toString().replace('/', '.');
    return group + ":" + place.getName(artifact) + ":" + place.getName(artifact + 1);
  }

  /** Each licence's name and address. A POM that names none inherits its parent's. */
  List<String> licences() throws IOException {
    Path pom = pomOf(coordinates().split(":", -1));
    while (true) {
      Element project = parse(pom);
      List<String> licences =
          children(project, "licenses").stream()
              .flatMap(list -> children(list, "license").stream())
              .map(licence -> (text(licence, "name") + ", " + text(licence, "url")))
              .toList();
      List<Element> parents = children(project, "parent");
      if (!licences.isEmpty() || parents.isEmpty()) {
        return licences;
      }
      Element parent = parents.get(0);
      pom = pomOf(text(parent, "groupId"), text(parent, "artifactId"), text(parent, "version"));
    }
  }

  /** The licence and notice files that the jar carries. */
  List<String> legalTexts() throws IOException {
    List<String> texts = new ArrayList<>();
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        if (entry.getName().matches(LEGAL_FILE)) {
          String text = new String(zip.getInputStream(entry).readAllBytes(), UTF_8);
          texts.add(text.replace("\r", "").strip());
        }
      }
    }
    return texts;
  }

  private Path pomOf(String... id) {
    return repository.resolve(
        Path.of(id[0].replace('.', '/'), id[1], id[2], id[1] + "-" + id[2] + ".pom"));
  }

  private static Element parse(Path pom) throws IOException {
    try (var content = Files.newInputStream(pom)) {
      return DocumentBuilderFactory.newInstance()
          .newDocumentBuilder()
          .parse(content)
          .getDocumentElement();
    } catch (ParserConfigurationException | SAXException e) {
      throw new IOException("Cannot read " + pom, e);
    }
  }

  private static String text(Element parent, String name) {
    return children(parent, name).stream()
        .map(child -> child.getTextContent().strip().replaceAll("\\s+", " "))
        .findFirst()
        .orElse("");
  }

  private static List<Element> children(Element parent, String name) {
    List<Element> children = new ArrayList<>();
    for (Node child = parent.getFirstChild(); child != null; child = child.getNextSibling()) {
      if (child instanceof Element element && element.getTagName().equals(name)) {
        children.add(element);
      }
    }
    return children;
  }
}
