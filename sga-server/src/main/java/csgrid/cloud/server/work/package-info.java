/** Ways to share threads and locks, so that one piece of work does not hold up another. */
package csgrid.cloud.server.work;
