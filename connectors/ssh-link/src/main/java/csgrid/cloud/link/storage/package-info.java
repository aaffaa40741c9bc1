/** What the server keeps of attempts on linked machines until their commands have ended. */
package csgrid.cloud.link.storage;
