/** The default policy, which forecasts independent commands and rehearses graphs. */
package csgrid.cloud.core.policy.predictive;
