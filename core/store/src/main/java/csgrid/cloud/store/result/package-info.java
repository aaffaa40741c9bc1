/** What a command's attempt leaves in the store: its changes, and how they are built and read. */
package csgrid.cloud.store.result;
