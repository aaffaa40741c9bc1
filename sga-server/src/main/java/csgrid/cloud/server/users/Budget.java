package csgrid.cloud.server.users;

import csgrid.cloud.core.model.Allowance;
import csgrid.cloud.server.accounts.Amounts;

/** One user's budget for the present day or month, and what they have spent of it. */
record Budget(String user, boolean daily, double amount, double spent) {
  boolean isSpent() {
    return spent >= amount;
  }

  String title() {
    return "%s budget of %s for %s"
        .formatted(daily ? "daily" : "monthly", Amounts.money(amount), user);
  }

  Allowance allowance() {
    return Allowance.of(
        Math.max(0, amount - spent),
        "The %s %s. It renews %s, or an administrator can raise it"
            .formatted(
                title(),
                isSpent() ? "is spent" : "is set aside for commands that are running",
                daily ? "at 00:00 UTC" : "on the 1st"));
  }
}
