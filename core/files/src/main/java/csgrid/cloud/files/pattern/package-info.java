/** Chooses paths by users' patterns. */
package csgrid.cloud.files.pattern;
