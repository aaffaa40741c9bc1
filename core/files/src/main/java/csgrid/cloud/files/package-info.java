/** Names and describes files and trees of files. Nothing here needs a store. */
package csgrid.cloud.files;
