/** The records of the files and logs that go to and from commands. */
package csgrid.cloud.server.api.files;
