/** The policies that follow one fixed rule. */
package csgrid.cloud.core.policy.simple;
