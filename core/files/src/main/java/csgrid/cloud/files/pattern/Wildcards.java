package csgrid.cloud.files.pattern;

import csgrid.cloud.files.TreePath;
import java.util.BitSet;

/** Matches paths against a user's pattern. A regular expression could take hours over a bad one. */
final class Wildcards {
  enum Match {
    NONE,
    /** The pattern goes on below the path. */
    ON_THE_WAY,
    /** The path, or a folder above it, matches. */
    COVERED
  }

  private static final String ANY_FOLDERS = "**";

  private Wildcards() {}

  static boolean occurIn(String pattern) {
    return pattern.indexOf('*') >= 0 || pattern.indexOf('?') >= 0 || pattern.indexOf('[') >= 0;
  }

  static Match compare(String pattern, TreePath path) {
    String[] parts = pattern.split("/", -1);
    // How many of the pattern's parts the names so far can have used up.
    BitSet reached = new BitSet();
    reached.set(0);
    for (String name : path.segments()) {
      BitSet next = new BitSet();
      for (int at = reached.nextSetBit(0); at >= 0; at = reached.nextSetBit(at + 1)) {
        boolean isLast = at == parts.length - 1;
        if (parts[at].equals(ANY_FOLDERS) && !isLast) {
          next.set(at);
          reached.set(at + 1);
        } else if (parts[at].equals(name) || matches(parts[at], name)) {
          if (isLast) {
            return Match.COVERED;
          }
          next.set(at + 1);
        }
      }
      reached = next;
    }
    return reached.isEmpty() ? Match.NONE : Match.ON_THE_WAY;
  }

  private static boolean matches(String part, String name) {
    if (!occurIn(part)) {
      return false;
    }
    int[] pattern = part.codePoints().toArray();
    int[] text = name.codePoints().toArray();
    int at = 0;
    int afterStar = -1;
    int starTook = 0;
    for (int read = 0; read < text.length; ) {
      if (at < pattern.length && pattern[at] == '*') {
        afterStar = ++at;
        starTook = read;
        continue;
      }
      int next = at < pattern.length ? afterMatching(pattern, at, text[read]) : -1;
      if (next >= 0) {
        at = next;
        read++;
      } else if (afterStar >= 0) {
        at = afterStar;
        read = ++starTook;
      } else {
        return false;
      }
    }
    while (at < pattern.length && pattern[at] == '*') {
      at++;
    }
    return at == pattern.length;
  }

  /** Where the pattern goes on if it takes this character at this place, or else -1. */
  private static int afterMatching(int[] pattern, int at, int character) {
    if (pattern[at] == '\\' && at + 1 < pattern.length) {
      return pattern[at + 1] == character ? at + 2 : -1;
    }
    if (pattern[at] == '[' && at + 1 < pattern.length) {
      boolean negated = pattern[at + 1] == '!' || pattern[at + 1] == '^';
      int first = at + (negated ? 2 : 1);
      for (int end = first + 1; end < pattern.length; end++) {
        if (pattern[end] == ']') {
          return lists(pattern, first, end, character) != negated ? end + 1 : -1;
        }
      }
    }
    return pattern[at] == '?' || pattern[at] == character ? at + 1 : -1;
  }

  private static boolean lists(int[] pattern, int first, int end, int character) {
    for (int at = first; at < end; at++) {
      int low = pattern[at];
      if (at + 2 < end && pattern[at + 1] == '-') {
        at += 2;
      }
      if (low <= character && character <= pattern[at]) {
        return true;
      }
    }
    return false;
  }
}
