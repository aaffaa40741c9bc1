/** Sends files to a machine and fetches them, as tar streams through its scripts. */
package csgrid.cloud.ssh.tar;
