/** Logs in to a host over SSH, checks its key, and keeps the connections that scripts run on. */
package csgrid.cloud.ssh;
