/** An SGA's own log, kept apart from its host's and from other SGAs'. */
package csgrid.cloud.core.daemon.log;
