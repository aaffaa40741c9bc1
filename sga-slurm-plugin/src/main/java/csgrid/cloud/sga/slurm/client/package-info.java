/** Calls Slurm's commands and reads the cluster's files, within the site's rate limit. */
package csgrid.cloud.sga.slurm.client;
