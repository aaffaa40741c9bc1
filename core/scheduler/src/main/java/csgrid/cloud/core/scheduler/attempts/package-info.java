/** Takes each command through its attempts, and keeps their nodes in step. */
package csgrid.cloud.core.scheduler.attempts;
