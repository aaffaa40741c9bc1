/** What a command can reach: firewall rules, and the private network of a gang. */
package csgrid.cloud.executor.network;
