/** Chooses the machines for the commands that wait. */
package csgrid.cloud.core.scheduler.placing;
