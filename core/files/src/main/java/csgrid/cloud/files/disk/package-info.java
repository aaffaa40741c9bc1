/** Reads and writes local files durably and privately, and is not led astray by links. */
package csgrid.cloud.files.disk;
