package csgrid.cloud.mock;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The commands that the host has prepared for one SGA. They outlive its restarts. */
final class Commands {
  private static final String ID_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  private static final int ID_LENGTH = 10;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Map<String, Command> byId = new LinkedHashMap<>();

  /** An id like {@code admi@test.CBJ6LTHDWM}. It is random, since an SGA outlives its hosts. */
  static String newId(Project project) {
    StringBuilder id = new StringBuilder();
    id.append(abbreviate(project.user()))
        .append('@')
        .append(abbreviate(project.name()))
        .append('.');
    RANDOM.ints(ID_LENGTH, 0, ID_LETTERS.length()).forEach(i -> id.append(ID_LETTERS.charAt(i)));
    return id.toString();
  }

  synchronized void add(Command command) {
    byId.put(command.id(), command);
  }

  synchronized @Nullable Command find(String id) {
    return byId.get(id);
  }

  synchronized List<Command> all() {
    return new ArrayList<>(byId.values());
  }

  /** Those accepted by the SGA and not yet reported. */
  List<Command> open() {
    return all().stream().filter(Command::isOpen).collect(Collectors.toList());
  }

  private static String abbreviate(String name) {
    String plain = name.replaceAll("[^A-Za-z0-9]", "x");
    return plain.substring(0, Math.min(4, plain.length()));
  }
}
