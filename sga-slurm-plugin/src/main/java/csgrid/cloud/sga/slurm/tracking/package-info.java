/** Decides what Slurm's listings and a job's folder mean for a command. It does no I/O. */
package csgrid.cloud.sga.slurm.tracking;
