/** Runs shell scripts on a machine, which may be this one. */
package csgrid.cloud.ssh.script;
