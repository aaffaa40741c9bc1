package csgrid.cloud.system;

import csgrid.cloud.local.Prerequisites;
import org.junit.jupiter.api.condition.EnabledIf;

/** The same guards on AWS, where a machine ends itself by shutting down. */
@EnabledIf(Prerequisites.MOTO)
class AwsLeakGuardsIT extends LeakGuardsIT {
  @Override
  String cloudName() {
    return "aws";
  }
}
