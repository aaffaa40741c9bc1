package csgrid.cloud.core.scheduler.attempts;

import csgrid.cloud.core.model.Member.Standing;
import csgrid.cloud.core.model.Needs;
import csgrid.cloud.core.scheduler.settings.GangRules;
import csgrid.cloud.core.scheduler.state.Gang;
import csgrid.cloud.core.scheduler.state.GangPart;
import csgrid.cloud.protocol.message.Usage;
import java.util.List;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** AutoElastic's rule (Rodrigues, Costa, Righi and Kreutz) for one running command. */
final class Elasticity {
  private static final Logger LOG = LoggerFactory.getLogger(Elasticity.class);

  private final GangRules rules;

  Elasticity(GangRules rules) {
    this.rules = rules;
  }

  /** Says whether the command has a question more or less to answer. */
  boolean review(Gang gang, long now) {
    Needs needs = gang.whole.needs();
    if (!gang.isRunning() || needs.mostNodes() == needs.fewestNodes()) {
      gang.wantsNode = false;
      gang.nextReadingAt = now + rules.period();
      gang.parts.forEach(part -> part.loads.clear());
      return false;
    }
    if (now < gang.nextReadingAt) {
      return false;
    }
    gang.nextReadingAt = now + rules.period();
    List<GangPart> inUse =
        gang.parts.stream().filter(GangPart::isInUse).collect(Collectors.toList());
    inUse.forEach(this::read);
    // The first node may hold only a master, whose idleness says nothing of the workers.
    double load =
        inUse.stream()
            .skip(inUse.size() > 1 ? 1 : 0)
            .filter(part -> !part.loads.isEmpty())
            .mapToDouble(part -> part.loads.stream().mapToDouble(each -> each).average().orElse(0))
            .average()
            .orElse(Double.NaN);
    return gang.head().loads.size() == rules.window() && resize(gang, inUse, load);
  }

  private boolean resize(Gang gang, List<GangPart> inUse, double load) {
    Needs needs = gang.whole.needs();
    String id = gang.whole.record.id();
    GangPart asked =
        inUse.stream().filter(part -> part.standing == Standing.ASKED).findAny().orElse(null);
    if (asked != null && load > rules.upper()) {
      LOG.info(
          "Command {} may keep {}, at a load of {}%", id, asked.node(), Math.round(100 * load));
      asked.standing = Standing.IN;
      return true;
    }
    if (asked != null || gang.count(GangPart::isJoining) > 0) {
      return false;
    }
    // A late consent, to a question that was taken back, can leave it below its minimum.
    if (inUse.size() < needs.fewestNodes()
        || (load > rules.upper() && inUse.size() < needs.mostNodes())) {
      if (!gang.wantsNode) {
        LOG.info("Command {} wants another node, at a load of {}%", id, Math.round(100 * load));
      }
      gang.wantsNode = true;
    } else if (load < rules.lower() && gang.wantsNode) {
      gang.wantsNode = false;
    } else if (load < rules.lower() && inUse.size() > needs.fewestNodes() && isSettled(inUse)) {
      GangPart newest = inUse.get(inUse.size() - 1);
      LOG.info(
          "Command {} is asked to let {} go, at a load of {}%",
          id, newest.node(), Math.round(100 * load));
      newest.standing = Standing.ASKED;
      return true;
    }
    return false;
  }

  /** A newcomer is idle until the program takes it on, which is no reason to let it go. */
  private boolean isSettled(List<GangPart> inUse) {
    return inUse.stream().allMatch(part -> part.loads.size() == rules.window());
  }

  private void read(GangPart part) {
    Usage usage = part.command.usage;
    if (usage != null && usage.cpuPercent() >= 0) {
      part.loads.addLast(Math.min(1, usage.cpuPercent() / 100 / part.command.needs().cores()));
      if (part.loads.size() > rules.window()) {
        part.loads.removeFirst();
      }
    }
  }
}
