/** Makes a command's changes in a project that may have changed meanwhile. */
package csgrid.cloud.files.apply;
