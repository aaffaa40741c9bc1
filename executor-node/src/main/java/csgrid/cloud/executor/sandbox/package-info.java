/** What every kind of sandbox offers an attempt, and what the administrator allows a command. */
package csgrid.cloud.executor.sandbox;
