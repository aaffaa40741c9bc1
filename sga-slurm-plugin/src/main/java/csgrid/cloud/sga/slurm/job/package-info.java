/** What a job is given: sbatch's options, the batch script and the files in its folder. */
package csgrid.cloud.sga.slurm.job;
