/** The settings of an SGA for Slurm. */
package csgrid.cloud.sga.slurm.settings;
