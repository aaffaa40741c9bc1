package csgrid.cloud.local;

import csgrid.cloud.local.aws.Moto;
import csgrid.cloud.local.aws.Seaweed;

/** Conditions for JUnit's {@code EnabledIf}. Under CI they always hold, so that nothing skips. */
public final class Prerequisites {
  public static final String MOTO = "csgrid.cloud.local.Prerequisites#hasMoto";
  public static final String SEAWEED = "csgrid.cloud.local.Prerequisites#hasSeaweed";
  public static final String ROOT = "csgrid.cloud.local.Prerequisites#isRoot";

  private interface Search {
    void run() throws MissingPrerequisiteException;
  }

  private Prerequisites() {}

  public static boolean hasMoto() {
    return finds(() -> Moto.find(System.getenv()));
  }

  public static boolean hasSeaweed() {
    return finds(() -> Seaweed.find(System.getenv()));
  }

  public static boolean isRoot() {
    return isCi() || "root".equals(System.getProperty("user.name"));
  }

  private static boolean finds(Search search) {
    try {
      search.run();
      return true;
    } catch (MissingPrerequisiteException e) {
      return isCi();
    }
  }

  private static boolean isCi() {
    return System.getenv("CI") != null;
  }
}
