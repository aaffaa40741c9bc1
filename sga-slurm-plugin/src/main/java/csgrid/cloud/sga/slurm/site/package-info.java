/** What a cluster says of itself: its nodes, its limits and its ways of writing times and names. */
package csgrid.cloud.sga.slurm.site;
