/** Lets a warm server run {@code sga submit} for a client of its own account. */
package csgrid.cloud.cli.relay;
