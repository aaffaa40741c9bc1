/** Tries what this machine can enforce, and chooses its sandbox. */
package csgrid.cloud.executor.isolation;
