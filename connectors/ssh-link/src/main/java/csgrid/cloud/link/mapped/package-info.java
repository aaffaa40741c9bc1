/**
 * CSGrid's commands whose files the SGA copies itself: their inputs, and how results reach the
 * server's folders.
 */
package csgrid.cloud.link.mapped;
