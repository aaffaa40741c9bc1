/** What the server tells of itself, its SGAs and their machines. */
package csgrid.cloud.server.api.status;
