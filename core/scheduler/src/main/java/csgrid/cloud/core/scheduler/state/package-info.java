/** What the scheduler knows of commands, machines and the queue, and what it has decided. */
package csgrid.cloud.core.scheduler.state;
