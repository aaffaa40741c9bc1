/** Takes events and decides on them, with no I/O, thread or clock. Its parts lie below it. */
package csgrid.cloud.core.scheduler;
