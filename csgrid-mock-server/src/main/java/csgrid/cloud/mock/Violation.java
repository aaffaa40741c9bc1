package csgrid.cloud.mock;

/** One breach of the contract by a plugin. */
public final class Violation {
  private final Rule rule;
  private final String detail;

  Violation(Rule rule, String detail) {
    this.rule = rule;
    this.detail = detail;
  }

  public Rule rule() {
    return rule;
  }

  public String detail() {
    return detail;
  }

  @Override
  public String toString() {
    return rule + ": " + detail;
  }
}
