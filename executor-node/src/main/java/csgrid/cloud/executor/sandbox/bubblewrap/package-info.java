/** The sandbox of namespaces and mounts, which bubblewrap builds for each step. */
package csgrid.cloud.executor.sandbox.bubblewrap;
