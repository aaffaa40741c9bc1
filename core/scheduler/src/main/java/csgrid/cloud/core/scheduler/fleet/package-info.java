/** Starts and releases machines, within the caps and the money that is left. */
package csgrid.cloud.core.scheduler.fleet;
