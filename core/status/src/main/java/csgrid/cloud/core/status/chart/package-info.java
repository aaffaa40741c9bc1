/** Counts commands and machines over time, for the chart. */
package csgrid.cloud.core.status.chart;
