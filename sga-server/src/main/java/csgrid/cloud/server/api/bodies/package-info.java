/** The bodies of HTTP requests and answers that the service itself never sees. */
package csgrid.cloud.server.api.bodies;
