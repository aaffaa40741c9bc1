/** Commands in ordinary folders, for a machine where bubblewrap does not work. */
package csgrid.cloud.executor.sandbox.plain;
